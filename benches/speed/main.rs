//! Spellwright beside its peers, in one run. Start it with `benches/run`.

mod casting;
#[allow(dead_code)]
#[path = "../../tests/all/editor.rs"]
mod editor;
mod import;
mod odds;
mod scale;

use spellwright::{Library, Source};
use std::process::Command;
use std::time::{Duration, Instant};

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let groups: [(&str, fn()); 5] = [
        ("casting", casting::casting),
        ("odds", odds::odds),
        ("starting", casting::starting),
        ("scale", scale::scale),
        ("import", import::import),
    ];
    for (name, group) in groups {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n| {name} | Spellwright | Against | Its time | Its time / ours |\n|---|--:|---|--:|--:|");
            group();
        }
    }
}

/// The best time in seconds of `work` on something fresh from `prepare`, over at least three runs and half a second.
fn best<T, R>(mut prepare: impl FnMut() -> T, mut work: impl FnMut(&mut T) -> R) -> f64 {
    let (mut best, mut runs, began) = (Duration::MAX, 0, Instant::now());
    while runs < 3 || began.elapsed() < Duration::from_millis(500) {
        let mut subject = prepare();
        let start = Instant::now();
        let result = std::hint::black_box(work(&mut subject));
        best = best.min(start.elapsed());
        drop(result);
        runs += 1;
    }
    best.as_secs_f64()
}

fn time(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{:.*} {unit}", usize::from(seconds * scale < 100.0), seconds * scale)
}

fn row(work: &str, ours: f64, peer: &str, theirs: f64) {
    println!("| {work} | {} | {peer} | {} | {:.2} |", time(ours), time(theirs), theirs / ours);
}

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap_or_else(|error| panic!("{program}: {error}"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

fn python() -> String {
    std::env::var("PYTHON").unwrap_or("python3".into())
}

fn library(text: &str) -> Library {
    Library::load(vec![Source::new("bench.spell", text)]).unwrap_or_else(|errors| panic!("{errors:?}"))
}

fn peer_system() -> Library {
    library(include_str!("../peer.spell"))
}
