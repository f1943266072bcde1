fn ping() { pong() }
fn pong() { ping() }
ping();
