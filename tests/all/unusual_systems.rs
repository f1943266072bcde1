//! Files that are right, or plainly wrong, in ways that the shipped ones are not.

use crate::support::{Folder, PARTY, answer, assert_says, errors, library, play, root, table};

fn system(members: &str) -> String {
    format!("system s {{ {members} }}\ncharacter \"Ida\" {{}}\n")
}

#[test]
fn a_type_name_among_words_must_be_spelled_out() {
    let with =
        |words: &str| system(&format!("character {{}}; action go {{ option aim: {words}; far = aim is distance }}"));
    assert_says(&errors(&with("force | distance")), "write `word distance`");
    play(&mut table(&with("force | word distance")), "go aim=distance; expect far; go aim=force; expect not far");
}

#[test]
fn an_action_may_take_any_name_and_the_command_is_still_there() {
    for name in ["exit", "learn", "undo", "rest", "roll", "odds", "show", "rolled", "times", "all", "me"] {
        let mut game =
            table(&system(&format!("character {{ n: whole = 0 }}; action {name} {{ step a {{ caster.n += 1 }} }}")));
        play(
            &mut game,
            &format!("{name}; {name}; /undo; again; expect Ida.n == 1; /odds {name}; expect mean(Ida.n) == 2"),
        );
    }
    assert_says(&answer(&mut table(&system("character {}; action rest {}")), "help"), "the command is typed `/rest`");
}

#[test]
fn a_list_of_parts_or_people_is_typed_with_commas() {
    let mut game = table(
        r#"system s { character { part gem {} }
             action go { option gems: list of gem = []; option helpers: list of character = []; n = count(gems) + count(helpers) } }
           character "Ida" { gem "Red Opal"; gem "Jet" }"#,
    );
    play(&mut game, "go gems=Red Opal, jet helpers=Ida; expect n == 3; go gems=[\"Jet\"]; expect n == 1");
    assert_says(&answer(&mut game, "go gems=Jet, Jet"), "named twice");
}

#[test]
fn an_improvisation_with_one_option_is_written_down() {
    let members =
        "character {}; spell { heat: whole }; action invent { option heat: whole }; action cast spell like invent {}";
    let folder = Folder::with(&[("a.spell", &system(members))]);
    folder.run("run a.spell", "invent heat=4\nwrite Glow\ncast Glow\nexpect heat == 4").ok();
}

#[test]
fn a_house_rule_that_is_off_imposes_nothing() {
    let house_rule = "variant humble of gurps { in character { oath: text } }";
    let text = format!("{PARTY}{house_rule}");
    let warnings = library(&text).proofread();
    assert_says(&warnings[0].message, "humble cannot be switched on");
    assert!(table(&text).command("rules gurps with humble").is_err());

    let own_copy = std::fs::read_to_string(root().join("spells/systems/gurps/fourth_edition.spell")).unwrap();
    let folder =
        Folder::with(&[("a.spell", "use gurps\ncharacter \"Ida\" { st: 15; fatigue: 14 }"), ("b.spell", &own_copy)]);
    folder.run("run a.spell b.spell", "expect Ida.fatigue == 14").ok();
}

#[test]
fn a_label_goes_with_the_rule_that_it_described() {
    let house_rule = "variant flat of gurps { in cast { replace discount = 1 } }";
    let mut game = table(&format!("{PARTY}{house_rule}"));
    play(&mut game, "as Aldric; rules gurps with flat");
    for command in ["cast Shield bonus=2 rolled 9", "why planned"] {
        let said = answer(&mut game, command);
        assert!(said.contains("discount") && !said.contains("for skill"), "{said}");
    }
}

#[test]
fn why_shows_every_term_of_a_sum() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric; cast Might on Brenna rolled 9; quote cast Pack");
    assert_says(&answer(&mut game, "why skill"), "Might");
}

#[test]
fn a_thing_equals_its_name_in_a_hook() {
    let hook = |code: &str| format!("{PARTY}amend spell \"Might\" {{ hook success {{ {code} }} }}");
    for test in ["target == \"brenna\"", "\"Aldric\" != target", "\"Brenna\" in targets", "spell == \"Might\""] {
        let mut game = table(&hook(&format!("if {test} {{ target.hits = 1; }}")));
        play(&mut game, "as Aldric; cast Might on Brenna rolled 9; expect Brenna.hits == 1");
    }
    assert_says(&errors(&hook("switch target { \"Brenna\" => say(\"a\"), _ => say(\"b\") }")), "switch target.name");
    let cases = "{ \"Brenna\" => target.hits = 1, _ => target.hits = 2 }";
    for subject in ["switch t", "switch(t)", "switch targets[0]", "let x = switch t"] {
        let mut game = table(&hook(&format!("let t = target; {subject} {cases};")));
        play(&mut game, "as Aldric");
        assert_says(&answer(&mut game, "cast Might on Brenna rolled 9"), "`switch` cannot tell Brenna");
    }
    let mut game = table(&hook(&format!("let t = target; switch t.name {cases}")));
    play(&mut game, "as Aldric; cast Might on Brenna rolled 9; expect Brenna.hits == 1");
}

#[test]
fn a_spell_that_is_not_known_is_not_ready() {
    let mut game = table(&format!("{PARTY}spell \"Frost\" {{ cost: ask \"As the GM says\" }}"));
    play(&mut game, "as Aldric");
    let said = answer(&mut game, "spells Frost");
    assert!(said.contains("Frost") && !said.contains("ready"), "{said}");
}

#[test]
fn text_in_curly_quotes_is_only_text() {
    let spell = |name: usize, note: &str| format!("spell \"S{name}\" {{ cost: 1; description: “{note}” }}\n");
    library(&format!("use gurps\n{}", (0..99).map(|name| spell(name, "[sic")).collect::<String>()));
    assert_says(&errors(&format!("use gurps\n{}{}", spell(1, "a//b"), spell(1, "a//c"))), "S1");
}

#[test]
fn json_is_printed_for_a_library_with_errors_and_holds_plain_spaces() {
    let folder = Folder::with(&[("bad.spell", "use gurps\nspell \"A\" { cots: 1 }"), ("a.spell", PARTY)]);
    let line: serde_json::Value = serde_json::from_str(&folder.run("run bad.spell --json", "show").out).unwrap();
    assert_eq!((&line["ok"], &line["errors"][0]["locations"][0]["line"]), (&false.into(), &2.into()));
    let said = folder.run("run a.spell --json", "as Aldric\ncast Might on Brenna rolled 9\nshow\nspells\nlog").ok();
    assert!(said.contains("Might") && !said.contains('\u{a0}'));
}
