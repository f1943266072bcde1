fn fails(a, b) { throw "hidden"; }
[1, 1].dedup("fails");
