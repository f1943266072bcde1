//! An action's options as data, and all that reads them.

use crate::support::{answer, assert_says, play, table};
use spellwright::{Action, Datum, Deed, Event, Input, InputKind, Report, Table, Targets, View};

const FORGE: &str = r#"system forge {
  character { heat: whole = 3; is_cold: yes_no = no; part hammer {} }
  spell {}
  action strike spell on targets {
    /// How hard.
    option force: whole 1..caster.heat = 1
    option metal: iron | gold
    option with: hammer | none = none
    option pause: duration = 1 s
    options when not caster.is_cold "the forge is cold" { option quench: yes_no = no }
    step ring { say "Clang" }
  }
}
spell "Nail" { choose count: 1..2 }
character "Ida" { hammer "Old Tom" }
"#;

fn inputs(game: &mut Table) -> Vec<Input> {
    let form = game.form(&Action::new("strike").spell("Nail")).unwrap();
    assert_eq!(form.usage.targets, Targets::Any);
    form.inputs
}

#[test]
fn a_form_has_each_option_as_it_now_stands() {
    let mut game = table(FORGE);
    let [count, force, metal, with, pause, quench] = &inputs(&mut game)[..] else { panic!("not six inputs") };
    assert_eq!((&*count.name, count.is_required, count.candidates.join(" ")), ("count", true, "1 2".into()));
    assert_eq!((&*force.doc, force.kind, force.is_required), ("How hard.", InputKind::Whole, false));
    assert_eq!([&force.low, &force.high, &force.default], [1, 3, 1].map(|whole| Some(Datum::Whole(whole))).each_ref());
    assert_eq!(
        (metal.kind, metal.is_required, metal.candidates.join(" ")),
        (InputKind::Choice, true, "iron gold".into())
    );
    assert_eq!((with.kind, with.candidates.join(", ")), (InputKind::Part, "Old Tom, none".into()));
    assert_eq!((pause.kind, &pause.default), (InputKind::Duration, &Some(Datum::Text("1 s".into()))));
    assert_eq!(quench.barred, None);

    play(&mut game, "set Ida.heat = 2; set Ida.is_cold = yes");
    let now = inputs(&mut game);
    assert_eq!(now[1].candidates, ["1", "2"]);
    let barred: Vec<_> = now.iter().filter_map(|input| Some((&*input.name, input.barred.as_deref()?))).collect();
    assert_eq!(barred, [("quench", "the forge is cold")]);
}

#[test]
fn completion_and_sweeps_list_what_the_form_does() {
    let mut game = table(FORGE);
    for input in inputs(&mut game) {
        assert_eq!(game.complete(&format!("strike Nail {}=", input.name)).candidates, input.candidates);
    }
    assert_says(&answer(&mut game, "compare strike Nail count=1 metal=iron over force for force"), "3 3.00");
}

#[test]
fn a_built_action_needs_no_quoting_and_answers_with_data() {
    let mut game = table(FORGE);
    let action =
        Action::new("strike").spell("Nail").on("Ida").option("count", 2).option("with", Datum::Text("Old Tom".into()));
    let action = action.option("metal", Datum::Word("gold".into())).option("pause", Datum::Word("2 min".into()));
    let Ok(Report::Receipt(receipt)) = game.act_on(&action) else { panic!("no receipt") };
    assert!(
        matches!(&receipt.deed, Some(Deed::Action { targets, options, .. }) if targets == &["Ida"] && options.len() == 4)
    );
    assert_eq!(receipt.happenings, [Event::Said { text: "Clang".into(), about: None, house_rule: None, times: 1 }]);
    play(&mut game, "again count=1; expect pause == 2 min and count == 1");

    let error = game.act_on(&action.option("metal", Datum::Word("tin".into()))).unwrap_err();
    assert_says(&error.diagnostic.message, "tin");
    let Ok(Report::Page(page)) = game.command("log") else { panic!("no page") };
    assert!(matches!(page.view.as_deref(), Some(View::Log(log)) if log.lines.len() == 1));
}

#[test]
fn every_command_that_is_offered_has_help() {
    let mut game = table(FORGE);
    let verbs = game.complete("").candidates;
    assert!(verbs.len() > 20);
    for verb in verbs {
        assert!(answer(&mut game, &format!("help {verb}")).starts_with(&verb), "{verb}");
    }
}
