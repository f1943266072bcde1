fn one() { #{ a: 1 } }
fn many() { [one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one(), one()] }
fn more() { [many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many(), many()] }
let v0 = more();
let v1 = more();
let v2 = more();
let v3 = more();
let v4 = more();
let v5 = more();
let v6 = more();
let v7 = more();
let v8 = more();
let v9 = more();
let v10 = more();
let v11 = more();
let v12 = more();
let v13 = more();
let v14 = more();
let v15 = more();
let v16 = more();
let v17 = more();
let v18 = more();
let v19 = more();
let v20 = more();
let v21 = more();
let v22 = more();
let v23 = more();
let v24 = more();
let v25 = more();
let v26 = more();
let v27 = more();
let v28 = more();
let v29 = more();
let v30 = more();
let v31 = more();
let v32 = more();
let v33 = more();
let v34 = more();
let v35 = more();
let v36 = more();
let v37 = more();
let v38 = more();
let v39 = more();
loop {}
