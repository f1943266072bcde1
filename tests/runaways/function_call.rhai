fn again(f) { call(f, f) }
again(again);
