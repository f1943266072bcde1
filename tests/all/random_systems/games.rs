//! Undo, redo, `again` and reopening leave a game as it would be without them.

use super::lively::{STATE, cast, system};
use crate::support::{answer, library, play, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use spellwright::Table;

const OTHER_COMMANDS: &[&str] = &["", "", "wait 40 s", "set Bo.wounds=0", "set Ada.wounds += 2"];

#[derive(Clone, Copy, Debug)]
enum Detour {
    None,
    UndoAndRedo,
    Again,
    Reopen,
    RedoAfterReopening,
}

fn detour() -> impl Strategy<Value = Detour> {
    select(vec![Detour::None, Detour::UndoAndRedo, Detour::Again, Detour::Reopen, Detour::RedoAfterReopening])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_prepared_cast_is_the_cast_as_typed(
        system in system(),
        cast in cast(),
        between in proptest::collection::vec(select(&["", "", "", "wait 40 s", "set Bo.power=1", "set Ada.power=4"][..]), 8),
    ) {
        let library = library(&system);
        let [mut typed, mut prepared] = [(); 2].map(|()| Table::new(&library, 1));
        play(&mut typed, "as Ada");
        play(&mut prepared, "as Ada");
        let command = cast.command(&system);
        let ready = prepared.prepare(&command).unwrap();
        for other in between {
            prop_assert_eq!(prepared.perform(&ready).is_ok(), typed.command(&command).is_ok());
            prop_assert_eq!(prepared.value(STATE).unwrap(), typed.value(STATE).unwrap(), "{}\n{}", system, command);
            if !other.is_empty() {
                prop_assert_eq!(prepared.command(other).is_ok(), typed.command(other).is_ok());
            }
        }
    }

    #[test]
    fn a_game_with_detours_is_the_game_played_straight(
        system in system(),
        turns in proptest::collection::vec((cast(), select(OTHER_COMMANDS), detour()), 1..8),
    ) {
        let library = library(&system);
        let reopened = |table: &mut Table| Table::open(&library, table.save()).unwrap().0;
        let [mut straight, mut winding] = [(); 2].map(|()| Table::new(&library, 1));
        play(&mut straight, "as Ada");
        play(&mut winding, "as Ada");
        for (cast, other, detour) in turns {
            let command = if other.is_empty() { cast.command(&system) } else { other.into() };
            let before = straight.value(STATE).unwrap();
            let went_ahead = straight.command(&command).is_ok();
            prop_assert_eq!(winding.command(&command).is_ok(), went_ahead);
            let has_changed = straight.value(STATE).unwrap() != before;
            match detour {
                Detour::UndoAndRedo | Detour::RedoAfterReopening if has_changed => {
                    play(&mut winding, "undo");
                    if matches!(detour, Detour::RedoAfterReopening) {
                        winding = reopened(&mut winding);
                    }
                    prop_assert_eq!(winding.value(STATE).unwrap(), before);
                    play(&mut winding, "redo");
                }
                Detour::Again if went_ahead && other.is_empty() => play(&mut winding, "again"),
                Detour::Reopen => winding = reopened(&mut winding),
                _ => {}
            }
            for look in ["show Ada", "show Bo", "show Cy"] {
                prop_assert_eq!(answer(&mut winding, look), answer(&mut straight, look), "{}\n{}", system, command);
            }
            prop_assert_eq!(winding.value(STATE).unwrap(), straight.value(STATE).unwrap());
        }
    }
}
