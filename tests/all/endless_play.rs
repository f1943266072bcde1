//! Reactions without end and draws without measure are stopped, and change nothing.

use crate::support::{answer, assert_says, play, table};

const ENDLESS: &str = r#"system endless {
  type card = sun | moon
  events ping, fork
  character {
    spin: whole = 0
    deck: bag of card = [sun: 1, moon: 1]
    when ping { trigger ping on this }
    when fork { trigger fork on this; trigger fork on this }
    when spin is 1 { spin = 2 }
    when spin is 2 { spin = 1 }
  }
  action ring { step ringing { trigger ping on caster } }
  action split { step splitting { trigger fork on caster } }
  action hoard { step hoarding { caster.deck = [sun: 9000000000000000000 + caster.spin]; let hand = draw 2 from caster.deck } }
  action turn { step turning { let top = pick from [sun: 500, moon: 1] } }
}
character "Ada" {}"#;

#[test]
fn they_stop_at_a_limit() {
    let mut game = table(ENDLESS);
    play(&mut game, "as Ada");
    let before = game.save().to_owned();
    for command in ["ring", "split", "set Ada.spin=1", "odds ring", "hoard"] {
        assert_says(&answer(&mut game, command), "limit");
    }
    assert_eq!(game.save(), before);
}

#[test]
fn a_large_bag_is_described_in_full() {
    let mut game = table(ENDLESS);
    play(&mut game, "as Ada");
    assert_says(&answer(&mut game, "turn rolled [star]"), "it is drawn from sun ×500, moon");
}
