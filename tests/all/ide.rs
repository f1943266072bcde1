//! What an editor is told about names, without the language server.

use spellwright::Source;
use spellwright::ide::Analysis;

const RUNES: &str = r#"system runes {
  character { hits: whole = 10; depth: text = "deep" }
  spell { cost: whole = 1 }
  /// What every rite shares.
  group rite { toll = 1 }
  action carve {
    include rite
    option depth: whole = 1
    effort = depth * toll
    step work { for cut in 1..depth { caster.hits -= cut }; say "{caster.depth}" }
  }
  action etch spell {
    depth = 1 yd
    reach = depth * floor(spell.cost)
  }
}
variant cheap of runes {
  in carve { rebate = 1; adjust effort = previous - rebate }
}
spell "Spark" { choose size: 1..3; cost: size * 2; hook success { caster.hits -= 1; } }
"#;

fn analyse(text: &str) -> Analysis {
    Analysis::new(vec![Source::new("runes.spell", text)], &|_, _| Err(String::new())).0
}

/// The offset of the `|` in `marked`, which is otherwise a piece of `text`.
fn offset(text: &str, marked: &str) -> usize {
    text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no {marked}")) + marked.find('|').unwrap()
}

fn offers(analysis: &Analysis, text: &str, marked: &str) -> Vec<String> {
    analysis.offers(text, offset(text, marked)).1.into_iter().map(|offer| offer.text).collect()
}

#[test]
fn a_name_leads_to_what_the_compiler_took_it_for() {
    let analysis = analyse(RUNES);
    for (used, defined) in [
        ("|depth * toll", "option |depth"),
        ("|depth * floor", "|depth = 1 yd"),
        ("{caster.|depth}", "|depth: text"),
        ("* |toll", "|toll = 1"),
        ("-= |cut", "for |cut"),
        ("include |rite", "group |rite"),
        ("step |work", "step |work"),
        ("variant |cheap", "variant |cheap"),
        ("in |carve", "action |carve"),
        ("of |runes", "system |runes"),
        ("- |rebate", "|rebate = 1"),
        ("|size * 2", "choose |size"),
        ("|cost: size", "|cost: whole"),
        ("caster.|hits -= 1", "|hits: whole"),
    ] {
        let meaning = analysis.meaning(RUNES, offset(RUNES, used)).unwrap_or_else(|| panic!("{used} means nothing"));
        assert_eq!(meaning.defined_at.map(|(_, bytes)| bytes.start), Some(offset(RUNES, defined)), "{used}");
    }
    let about = |marked| analysis.meaning(RUNES, offset(RUNES, marked)).unwrap().about;
    assert_eq!(about("|depth * floor").trim(), "depth: a distance");
    assert_eq!(about("include |rite"), "group rite\nWhat every rite shares.");
    assert!(about("|floor").starts_with("floor(x)"));
}

#[test]
fn completion_offers_only_what_is_in_reach() {
    let analysis = analyse(RUNES);
    let has = |marked, name: &str| offers(&analysis, RUNES, marked).iter().any(|offer| offer == name);
    assert!(has("-= |cut", "cut") && has("-= |cut", "effort") && has("-= |cut", "caster"));
    assert!(!has("-= |cut", "reach") && !has("* |toll", "cut") && !has("* |toll", "hits"));
    assert!(has("caster.|hits -= cut", "hits") && !has("caster.|hits -= cut", "effort"));
    assert!(has("- |rebate", "rebate") && has("|size * 2", "size"));
}

#[test]
fn a_text_that_is_half_typed_is_answered_whether_or_not_it_was_checked() {
    let edited = RUNES.replace("    effort =", "    strain = caster.\n    haste = \n    effort =");
    for analysis in [analyse(RUNES), analyse(&edited)] {
        assert!(offers(&analysis, &edited, "caster.|\n").contains(&"hits".into()));
        assert!(offers(&analysis, &edited, "haste = |").contains(&"toll".into()));
        assert!(analysis.meaning(&edited, offset(&edited, "|depth * floor")).unwrap().about.contains("distance"));
    }
}

#[test]
fn any_offset_of_any_text_may_be_asked_about() {
    let analysis = analyse(RUNES);
    for text in [RUNES, "", "use runes\nspell “É” { é.é: “{é", &RUNES.replace("depth", "dépth")] {
        for offset in 0..text.len() + 2 {
            analysis.meaning(text, offset);
            analysis.offers(text, offset);
        }
    }
}

const FORGE: &str = r#"system forge {
  unit lb of weight
  /// A cartload.
  unit ton, tons = 2000 lb
  events healed(amount: whole), hurt(amount: number)
  character {
    load: weight = 2 tons
    hits: number = 10
    when hurt { hits -= amount }
  }
  spell { tool: [edge: whole, heft: whole] = [edge: 1, heft: 2] }
  procedure hurt(victim: character) { trigger hurt(1) on victim }
  action cast spell on target {
    tool = spell.tool
    sum other { toll: 5 }
    sum cost { toll: 1; tool.edge }
    step work {
      ask bold: yes_no "Dare?" = no
      if bold { hurt(target) }
    }
  }
}
amend system forge { procedure rest { caster.hits += 1 } }
variant cheap of forge { in cast { remove toll from cost } }
spell "Spark" { effect { rest }; hook success { rest(); } }
character "Ann" {}
test "daring" { as Ann; cast Spark on Ann bold=yes }
"#;

#[test]
fn units_events_terms_decisions_and_procedures_lead_to_their_declarations() {
    let analysis = analyse(FORGE);
    for (used, defined) in [
        ("2 |tons", "ton, |tons"),
        ("2000 |lb", "unit |lb"),
        ("when |hurt", "|hurt(amount"),
        ("trigger |hurt", "|hurt(amount"),
        ("-= |amount", "|amount: number"),
        ("|hurt(target)", "procedure |hurt"),
        ("if |bold", "ask |bold"),
        ("|bold=yes", "ask |bold"),
        ("remove |toll", "|toll: 1"),
        ("amend system |forge", "system |forge"),
        ("effect { |rest", "procedure |rest"),
        ("|rest();", "procedure |rest"),
    ] {
        let meaning = analysis.meaning(FORGE, offset(FORGE, used)).unwrap_or_else(|| panic!("{used} means nothing"));
        assert_eq!(meaning.defined_at.map(|(_, bytes)| bytes.start), Some(offset(FORGE, defined)), "{used}");
    }
    let about = analysis.meaning(FORGE, offset(FORGE, "2 |tons")).unwrap().about;
    assert_eq!(about, "unit ton, tons = 2000 lb\nA cartload.");
}

#[test]
fn completion_offers_the_keywords_and_names_that_fit_the_place() {
    let analysis = analyse(FORGE);
    for (marked, offered, not_offered) in [
        ("|unit lb", "unit", "ask"),
        ("|ask bold", "draw", "unit"),
        ("|ask bold", "rest", "tons"),
        ("trigger |hurt", "healed", "draw"),
        ("2 |tons", "lb", "healed"),
        ("load: |weight", "weight", "lb"),
        ("load: |weight", "bag", "ask"),
        ("tool.|edge", "heft", "hits"),
        ("caster.|hits", "spells_on", "heft"),
        ("amend |system", "system", "test"),
        ("amend system |forge", "forge", "test"),
    ] {
        let offers = offers(&analysis, FORGE, marked);
        assert!(offers.contains(&offered.into()) && !offers.contains(&not_offered.into()), "{marked}: {offers:?}");
    }
}

#[test]
fn a_spell_that_is_checked_alone_still_sees_an_amended_system() {
    let source = Source::new("forge.spell", FORGE);
    let at = offset(FORGE, "effect { |rest");
    let checked = spellwright::ide::check_spell(std::slice::from_ref(&source), &source, at, &|_, _| Err(String::new()));
    assert!(checked.unwrap().1.is_empty());
}
