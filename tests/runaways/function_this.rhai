fn grow() { loop { this = [this]; } }
let a = [];
a.grow();
