// Functions that the hooks of this folder share.

// Fails the hook, and so the test, unless the two are equal.
fn same(found, wanted) {
  if found != wanted { throw `found ${found}, wanted ${wanted}`; }
}

fn wound(someone, dice) {
  someone.hits -= roll(dice);
}

fn factorial(n) {
  if n == 0 { 1 } else { n * factorial(n - 1) }
}
