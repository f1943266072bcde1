//! Spellwright beside its peers, in one run. Start it with `benches/run`.

mod casting;
mod commands;
#[allow(dead_code)]
#[path = "../../tests/all/editor.rs"]
mod editor;
mod import;
#[allow(dead_code)]
#[path = "../../tests/all/limit_cases.rs"]
mod limit_cases;
mod limits;
mod odds;
mod scale;
mod world;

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
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    for (name, group) in groups.into_iter().filter(|group| is_wanted(group.0)) {
        println!("\n| {name} | Spellwright | Against | Its time | Its time / ours |\n|---|--:|---|--:|--:|");
        group();
    }
    is_wanted("commands").then(commands::commands);
    is_wanted("limits").then(limits::limits);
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

/// One run of the program.
struct Measured {
    seconds: f64,
    megabytes: u64,
    status: Option<i32>,
    said: String,
}

impl std::fmt::Display for Measured {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}, {} MB", time(self.seconds), self.megabytes)
    }
}

/// Runs the program under GNU time, with 8 GB and a minute of processor time at most.
fn measured(folder: &std::path::Path, arguments: &[&str]) -> Measured {
    let script = "ulimit -v 8000000; ulimit -t 60; exec time -q -o peak -f %M \"$@\"";
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", script, "sh", env!("CARGO_BIN_EXE_spellwright")]).args(arguments);
    let began = Instant::now();
    let output = command.output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    let kilobytes: u64 = std::fs::read_to_string(folder.join("peak")).unwrap().trim().parse().unwrap();
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into();
    Measured { seconds, megabytes: kilobytes >> 10, status: output.status.code(), said }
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
