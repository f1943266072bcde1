//! `spells/` is built into the binary, so a new file there must start a build.

fn main() {
    println!("cargo::rerun-if-changed=spells");
    println!("cargo::rerun-if-changed=grammar");
}
