//! Runs the tests that are written in the language. Each file or folder is a library of its own.

use crate::support::{entries, program};

fn all_pass(folder: &str) {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let libraries = entries(folder)
        .into_iter()
        .filter(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "spell"));
    for library in libraries {
        // An example's cases may stand apart, to keep it short.
        let cases = entries("tests/examples")
            .into_iter()
            .filter(|cases| library.starts_with(root.join("examples")) && cases.file_name() == library.file_name());
        let output = program().arg("test").arg(&library).args(cases).output().unwrap();
        let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success() && !out.starts_with("0 passed"), "{}\n{out}{errors}", library.display());
    }
}

#[test]
fn acceptance_cases() {
    all_pass("tests/cases");
}

#[test]
fn rules() {
    all_pass("tests/rules");
}

#[test]
fn examples() {
    all_pass("examples");
}

/// Start-up takes shipped files on trust, so they are checked here as a user's would be.
#[test]
fn shipped_files_have_no_mistakes() {
    program().args(["check", "spells/systems", "spells/books", "spells/demo.spell"]).assert().success().stderr("");
}
