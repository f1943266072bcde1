//! Maps, bags, sets, declared units and rolled fields in a saved game.

use crate::support::{assert_says, library, play, table, whole};
use spellwright::{Table, render};

const CAMP: &str = r#"system camp {
  type card = sun | moon | star
  unit lb of weight
  unit ton = 2000 lb
  character {
    deck: bag of card = [sun: 2, moon: 2, star: 1]
    signs: set of card = []
    stock: map of text to weight = ["salt": 2 lb]
    home: [x: whole, y: whole] = [x: 1, y: 2]
    load: weight = 0 lb
    luck: whole starts at rolled 1d1000
  }
  action pack {
    step packing {
      let hand = draw 2 from caster.deck
      caster.signs += [star, sun]
      caster.stock["iron, \"cold\""] = 1/2 ton
      caster.home.y = 7
      caster.load += 1 ton
    }
  }
}
creature "Imp" {}
character "Ada" { luck: 1 }"#;

const PACKED: &str = r#"expect Ada.deck[sun] == 1 and Ada.deck[moon] == 1 and Ada.deck[star] == 1
expect star in Ada.signs and sun in Ada.signs and count(Ada.signs) == 2
expect sum(values(Ada.stock)) == 1002 lb and Ada.home.y == 7 and Ada.load == 2000 lb"#;

fn packed() -> Table {
    let mut game = table(CAMP);
    play(&mut game, "as Ada; pack rolled [sun moon]");
    game
}

/// The game under other text, and what it is told.
fn reopened(game: &mut Table, text: &str) -> (Table, String) {
    let (table, recap) = Table::open(&library(text), game.save()).unwrap();
    (table, render::notices(&recap.notices).join("\n"))
}

#[test]
fn they_survive_reopening_and_undo() {
    let (mut game, told) = reopened(&mut packed(), CAMP);
    assert_eq!(told, "");
    play(&mut game, PACKED);
    play(&mut game, "undo; expect count(Ada.deck) == 5 and Ada.signs == [] and Ada.home.y == 2 and Ada.load == 0 lb");
    let (mut game, _) = reopened(&mut game, CAMP);
    play(&mut game, "redo");
    play(&mut game, PACKED);
}

#[test]
fn they_survive_new_words_units_and_orders() {
    let edited = CAMP
        .replace("sun | moon | star", "comet | star | moon | sun")
        .replace("unit lb of weight", "unit pint of volume; unit lb of weight")
        .replace("[x: whole, y: whole]", "[y: whole, x: whole]");
    let (mut game, _) = reopened(&mut packed(), &edited);
    play(&mut game, PACKED);
    play(&mut game, "expect Ada.signs == [star, sun] and Ada.home == [x: 1, y: 7]");
    play(&mut game, "expect Ada.deck == [star: 1, moon: 1, sun: 1]");
}

#[test]
fn a_weight_keeps_its_size_when_the_first_unit_changes() {
    let edited = CAMP.replace("unit lb of weight", "unit oz of weight; unit lb = 16 oz");
    play(&mut reopened(&mut packed(), &edited).0, PACKED);
}

#[test]
fn a_value_that_no_longer_fits_is_told() {
    let (_, told) = reopened(&mut packed(), &CAMP.replace("moon", "comet"));
    assert_says(&told, "deck");
    let edited = CAMP.replace("y: whole]", "y: whole, z: whole]").replace("y: 2]", "y: 2, z: 3]");
    let (mut game, told) = reopened(&mut packed(), &edited);
    assert_says(&told, "home");
    play(&mut game, "expect Ada.home.z == 3");
}

#[test]
fn a_rolled_field_is_rolled_once() {
    let mut game = table(CAMP);
    play(&mut game, "add 2 Imp");
    let luck = |game: &mut Table| ["Imp 1.luck", "Imp 2.luck"].map(|field| whole(game, field));
    let rolled = luck(&mut game);
    assert_ne!(rolled[0], rolled[1]);
    for text in [CAMP, &CAMP.replace("1d1000", "1d2")] {
        let (mut game, _) = reopened(&mut game, text);
        assert_eq!(luck(&mut game), rolled);
        play(&mut game, "undo; redo");
        assert_eq!(luck(&mut game), rolled);
    }
}
