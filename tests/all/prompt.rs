//! The real prompt, through a pseudo-terminal.

use crate::support::{Folder, PARTY};
use rexpect::session::{PtySession, spawn_command};

fn open(folder: &Folder) -> PtySession {
    let mut command = folder.command("a.spell --seed 1");
    command.env("TERM", "xterm").env("NO_COLOR", "1");
    let mut prompt = spawn_command(command, Some(60_000)).unwrap();
    wait_for_prompt(&mut prompt);
    prompt
}

/// The editor turns bracketed paste on when it is ready for keys.
fn wait_for_prompt(prompt: &mut PtySession) -> String {
    prompt.exp_string("\u{1b}[?2004h").unwrap()
}

#[track_caller]
fn enter(prompt: &mut PtySession, keys: &str, expected: &str) {
    prompt.send(keys).and_then(|_| prompt.flush()).unwrap();
    let screen = wait_for_prompt(prompt);
    assert!(screen.contains(expected), "no {expected:?} in {screen:?}");
}

#[test]
fn an_evening_at_the_prompt() {
    let folder = Folder::with(&[("a.spell", PARTY)]);
    let mut prompt = open(&folder);
    enter(&mut prompt, "as al\t\r", "Aldric acts");
    enter(&mut prompt, "cast sh\t on br\t rolled 9\r", "Shield needs `bonus`");
    enter(&mut prompt, "2\r", "fatigue 12 -> 8");
    enter(&mut prompt, "set Aldric.hits = 1\u{3}", "");
    enter(&mut prompt, "\u{1b}[200~add 2 Wolf\nset Wolf 2.hits -= 3\u{1b}[201~\r", "Wolf 2's hits 10 -> 7");

    folder.write("a.spell", PARTY.replace("st: 11", "ts: 11"));
    enter(&mut prompt, "reload\r", "the library stays as it was");
    folder.write("a.spell", PARTY.replace("st: 11", "st: 15"));
    enter(&mut prompt, "reload\r", "Reloaded");
    enter(&mut prompt, "expect Brenna.st == 15 and Aldric.hits == 10 and Wolf 2.hits == 7\r", "It holds");

    // The bar shows that the work has begun, so Ctrl-C arrives as a signal.
    prompt
        .send("simulate 900000000 trials of roll max(100d100, 100d100, 100d100)\r")
        .and_then(|_| prompt.flush())
        .unwrap();
    prompt.exp_string("/900000000").unwrap();
    enter(&mut prompt, "\u{3}", "nothing was changed");
    prompt.send_control('d').unwrap();
    prompt.exp_eof().unwrap();

    let mut prompt = open(&folder);
    enter(&mut prompt, "\u{1b}[A\u{1b}[A\r", "It holds");
    enter(&mut prompt, "undo\r", "Undid 4");
}

#[test]
fn lines_typed_ahead_are_all_run() {
    let folder = Folder::with(&[("a.spell", PARTY)]);
    let mut prompt = open(&folder);
    enter(&mut prompt, "as Aldric\rwait 1 min\r", "Aldric acts");
    enter(&mut prompt, "", "0:01:00");
}

#[test]
fn a_decision_shows_the_dice_and_dropping_it_is_no_reroll() {
    let system = std::fs::read_to_string(crate::support::root().join("examples/wild_die.spell")).unwrap();
    let folder = Folder::with(&[("a.spell", &system)]);
    let mut prompt = open(&folder);
    enter(&mut prompt, "as Sable\r", "Sable acts");
    let ask = |prompt: &mut PtySession| {
        prompt.send("cast Dart on Brute\r").and_then(|_| prompt.flush()).unwrap();
        let screen = wait_for_prompt(prompt);
        screen[screen.find("Sable casts").unwrap()..].to_owned()
    };
    let question = ask(&mut prompt);
    assert!(question.contains("1d8!") && question.contains("Spend a token"), "{question}");
    enter(&mut prompt, "\u{3}", "Nothing was changed");
    enter(&mut prompt, "expect Sable.tokens == 2 and Sable.points == 10\r", "It holds");
    assert_eq!(ask(&mut prompt), question);
    enter(&mut prompt, "y rolled 7, 2\r", "Spend a token");
    enter(&mut prompt, "maybe\r", "answer again");
    enter(&mut prompt, "\r", "tokens 2 -> 1");
}

#[test]
fn questions_can_be_skipped_and_silenced() {
    let system = r#"system omens {
      character { luck: whole = 0 }
      action peer {
        step looking {
          let sign = rolled 1d6
          ask early: yes_no "Early?" = no
          ask late: yes_no "Late?" = no
          caster.luck += 1
        }
        show sign
      }
    }
    character "Ann" {}"#;
    let folder = Folder::with(&[("a.spell", system)]);
    let mut prompt = open(&folder);
    enter(&mut prompt, "as Ann\r", "Ann acts");
    enter(&mut prompt, "peer\r", "`!!` stops asking `early`");
    enter(&mut prompt, "show Ann\r", "A question is waiting");
    enter(&mut prompt, "!\r", "luck 0 -> 1");
    enter(&mut prompt, "peer\r", "Early?");
    prompt.send("!!\r").and_then(|_| prompt.flush()).unwrap();
    let screen = wait_for_prompt(&mut prompt);
    assert!(screen.contains("Late?") && !screen.contains("1d6"), "{screen}");
    enter(&mut prompt, "\r", "luck 1 -> 2");
    enter(&mut prompt, "peer\r", "Late?");
    enter(&mut prompt, "\r", "luck 2 -> 3");
    enter(&mut prompt, "peer early=yes late=no\r", "early  yes");
}
