//! Speaks the protocol to the program.

use crate::editor::Editor;
use crate::support::Folder;
use serde_json::{Value, json};

const BOOK: &str =
    "use gurps\r\nspell \"🔥 Dart\" { cots: 2 }\r\nspell \"Glow\" {\r\n  cost: 3\r\n  class: area\r\n  \r\n}\r\n";
const PEOPLE: &str = "use gurps\ncharacter \"Ada\" { magery: 1; knows \"Glow\": 12 }\n";

fn at(editor: &mut Editor, method: &str, line: usize, character: usize) -> Value {
    editor.ask(&format!("textDocument/{method}"), json!({ "position": { "line": line, "character": character } }))
}

fn labels(completion: Value) -> Vec<String> {
    completion["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn mistakes_are_shown_fixed_and_followed_across_files() {
    let folder = Folder::with(&[("my book.spell", BOOK), ("people.spell", PEOPLE)]);
    let mut editor = Editor::open(&folder.path("my book.spell"));
    let found = editor.diagnostics("book.spell");
    let slip = found
        .as_array()
        .unwrap()
        .iter()
        .find(|found| found["message"].as_str().unwrap().contains("did you mean `cost`"))
        .unwrap();
    // The flame is two UTF-16 units.
    let range = json!({ "start": { "line": 1, "character": 18 }, "end": { "line": 1, "character": 22 } });
    assert_eq!(slip["range"], range);
    let actions = editor.ask("textDocument/codeAction", json!({ "range": range }));
    assert_eq!(actions[0]["edit"]["changes"][&editor.uri], json!([{ "range": range, "newText": "cost" }]));
    editor.replace(1, 18..22, "cost");
    assert_eq!(editor.diagnostics("book.spell"), json!([]));
    editor.replace(5, 2..2, "hook success { caster.fatige -= 1; }");
    assert!(editor.diagnostics("book.spell")[0]["message"].as_str().unwrap().contains("fatigue"));
    editor.replace(2, 7..11, "Gleam");
    assert_eq!(editor.diagnostics("people.spell")[0]["range"]["start"]["line"], 1);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["code"], -32601);
    editor.close();
}

#[test]
fn names_are_completed_explained_and_found() {
    let folder = Folder::with(&[
        ("book.spell", &(BOOK.replace("cots", "cost") + "spell \"Beam\"{cost:1;requires \"Glow\"}")),
        ("people.spell", PEOPLE),
    ]);
    let mut editor = Editor::open(&folder.path("book.spell"));
    let fields = labels(at(&mut editor, "completion", 5, 2));
    assert!(fields.contains(&"duration".into()) && !fields.contains(&"fatigue".into()), "{fields:?}");
    let words = labels(at(&mut editor, "completion", 4, 9));
    assert!(words.contains(&"missile".into()) && !words.contains(&"duration".into()), "{words:?}");
    assert!(labels(at(&mut editor, "completion", 7, 30)).contains(&"🔥 Dart".into()));
    let price = at(&mut editor, "hover", 7, 31)["contents"]["value"].to_string();
    assert!(price.contains("for Ada") && price.contains("skill 12, planned 3"), "{price}");
    assert!(at(&mut editor, "hover", 3, 3)["contents"]["value"].as_str().unwrap().to_lowercase().contains("energy"));
    assert_eq!(at(&mut editor, "definition", 7, 31)["range"]["start"]["line"], 2);
    let field = at(&mut editor, "definition", 3, 3);
    let shipped =
        std::fs::read_to_string(url::Url::parse(field["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap())
            .unwrap();
    assert!(
        shipped
            .lines()
            .nth(field["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .trim()
            .starts_with("cost:")
    );
    assert_eq!(at(&mut editor, "documentSymbol", 0, 0)[1]["name"], "spell \"Glow\"");
    assert!(
        at(&mut editor, "formatting", 0, 0)[0]["newText"]
            .as_str()
            .unwrap()
            .ends_with("spell \"Beam\" { cost: 1; requires \"Glow\" }\r\n")
    );
    for (line, character) in (0..9).flat_map(|line| (0..40).map(move |character| (line, character))) {
        assert!(
            ["completion", "hover"].iter().all(|method| at(&mut editor, method, line, character).get("code").is_none())
        );
    }
    editor.close();
}

#[test]
fn the_quick_check_of_a_large_library_agrees_with_the_full_one() {
    let spells: String =
        (0..3_000).map(|number| format!("spell \"Spell {number}\" {{ cost: 1; duration: 1 min }}\n")).collect();
    let folder = Folder::with(&[("book.spell", &format!("use gurps\n{spells}"))]);
    let mut editor = Editor::open(&folder.path("book.spell"));
    assert_eq!(editor.diagnostics("book.spell"), json!([]));
    editor.replace(2_001, 21..25, "cots");
    let quick = editor.diagnostics("book.spell");
    assert_eq!(quick[0]["range"]["start"]["line"], 2_001);
    assert_eq!(quick, editor.diagnostics("book.spell"));
    editor.close();
}
