//! The protocol's shapes for what `ide` finds.

use super::client::Client;
use super::positions::Encoding;
use super::project::{Finding, Project};
use super::workspace::Workspace;
use crate::app::files;
use crate::base::diagnostic::Location;
use crate::base::source::Source;
use crate::ide::{self, Meaning, Offer, Severity};
use gen_lsp_types::{self as lsp, Position, Uri};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// An editor is sent this many at most, and asks again as more is typed.
const OFFERS: usize = 500;

pub(super) fn diagnostic(workspace: &Workspace, encoding: Encoding, finding: &Finding) -> lsp::Diagnostic {
    let found = &finding.diagnostic;
    let range = |place: &Location| encoding.range(&place.source, place.bytes.clone());
    let related = |place: &Location| {
        let location = lsp::Location { uri: workspace.uris(&place.file).pop()?, range: range(place) };
        Some(lsp::DiagnosticRelatedInformation { location, message: place.label.clone() })
    };
    let label = found.locations.first().map(|place| place.label.as_str()).filter(|label| !label.is_empty());
    let lines: Vec<&str> = [Some(found.message.as_str()), label, found.help.as_deref()].into_iter().flatten().collect();
    lsp::Diagnostic {
        range: found.locations.first().map(range).unwrap_or_default(),
        severity: Some(match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(found.code.clone().into()),
        source: Some("spellwright".into()),
        message: lines.join("\n").into(),
        related_information: Some(found.locations.iter().skip(1).filter_map(related).collect()),
        ..Default::default()
    }
}

/// Answers questions about one open file.
pub(super) struct Answers<'a> {
    workspace: &'a Workspace,
    client: Client,
    project: &'a Project,
    uri: &'a Uri,
    source: &'a Source,
}

impl<'a> Answers<'a> {
    pub fn about(workspace: &'a Workspace, client: Client, uri: &Uri) -> Option<Self> {
        let (uri, document) = workspace.documents.get_key_value(uri)?;
        Some(Self {
            workspace,
            client,
            project: workspace.projects.get(&document.root)?,
            uri,
            source: &document.source,
        })
    }

    fn range(&self, bytes: Range<usize>) -> lsp::Range {
        self.client.encoding.range(self.source, bytes)
    }

    fn meaning(&self, position: Position) -> Option<Meaning> {
        self.project.analysis.as_ref()?.meaning(self.source.text(), self.client.encoding.offset(self.source, position))
    }

    pub fn hover(&self, position: Position) -> Option<lsp::Hover> {
        let meaning = self.meaning(position).filter(|meaning| !meaning.about.is_empty())?;
        let text = lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: meaning.about.trim().into() };
        Some(lsp::Hover { contents: text.into(), range: None })
    }

    pub fn definition(&self, position: Position) -> Option<lsp::DefinitionResponse> {
        let (source, bytes) = self.meaning(position)?.defined_at?;
        let uri = match Path::new(source.name()).is_absolute() {
            true => self.workspace.uris(source.name()).pop()?,
            false => Uri::from_file_path(unpacked(&source)?).ok()?,
        };
        let location = lsp::Location { uri, range: self.client.encoding.range(&source, bytes) };
        Some(lsp::Definition::Location(location).into())
    }

    pub fn completion(&self, position: Position) -> Option<lsp::CompletionResponse> {
        let offset = self.client.encoding.offset(self.source, position);
        let (word, mut offers) = self.project.analysis.as_ref()?.offers(self.source.text(), offset);
        let is_incomplete = offers.len() > OFFERS;
        if is_incomplete {
            let typed = self.source.text()[word.start..offset].to_lowercase();
            offers.retain(|offer| offer.text.to_lowercase().contains(&typed));
        }
        let range = self.range(word.start..offset);
        let item = |offer: Offer| lsp::CompletionItem {
            label: offer.text.clone(),
            kind: Some(if offer.is_field { lsp::CompletionItemKind::Field } else { lsp::CompletionItemKind::Value }),
            detail: Some(offer.doc),
            text_edit: Some(lsp::TextEdit { range, new_text: offer.text }.into()),
            ..Default::default()
        };
        let items = offers.into_iter().take(OFFERS).map(item).collect();
        Some(lsp::CompletionList { is_incomplete, items, ..Default::default() }.into())
    }

    pub fn quick_fixes(
        &self,
        range: lsp::Range,
        only: Option<&[lsp::CodeActionKind]>,
    ) -> Option<Vec<lsp::CodeActionResponse>> {
        if !self.client.applies_fixes || only.is_some_and(|kinds| !kinds.contains(&lsp::CodeActionKind::QuickFix)) {
            return None;
        }
        let asked = self.client.encoding.bytes(self.source, range);
        let findings = self.project.findings.get(self.source.name())?;
        Some(findings.iter().filter_map(|finding| self.quick_fix(finding, &asked)).map(Into::into).collect())
    }

    fn quick_fix(&self, finding: &Finding, asked: &Range<usize>) -> Option<lsp::CodeAction> {
        let place = finding.diagnostic.locations.first()?;
        if place.bytes.start > asked.end || asked.start > place.bytes.end {
            return None;
        }
        let fix = finding.diagnostic.correction()?;
        let edit = lsp::TextEdit { range: self.range(fix.bytes), new_text: fix.meant.clone() };
        Some(lsp::CodeAction {
            title: format!("Change to {}", fix.meant),
            kind: Some(lsp::CodeActionKind::QuickFix),
            is_preferred: Some(true),
            diagnostics: Some(vec![diagnostic(self.workspace, self.client.encoding, finding)]),
            edit: Some(lsp::WorkspaceEdit {
                changes: Some([(self.uri.clone(), vec![edit])].into()),
                ..Default::default()
            }),
            ..Default::default()
        })
    }

    /// Declarations, and the blocks directly inside them.
    pub fn outline(&self) -> lsp::DocumentSymbolResponse {
        let text = self.source.text();
        let mut symbols: Vec<lsp::DocumentSymbol> = Vec::new();
        for block in ide::blocks(text).iter().filter(|block| block.depth < 2) {
            let name = text[block.head.clone()].trim();
            if name.is_empty() {
                continue;
            }
            let kind = if block.depth == 0 { lsp::SymbolKind::Struct } else { lsp::SymbolKind::Method };
            let whole = self.range(block.whole());
            let head = self.range(block.head.clone());
            let symbol = lsp::DocumentSymbol::new(name.into(), None, kind, None, None, whole, head, None);
            match symbols.last_mut() {
                Some(parent) if block.depth == 1 && self.client.nests_symbols => {
                    parent.children.get_or_insert_default().push(symbol);
                }
                _ => symbols.push(symbol),
            }
        }
        if self.client.nests_symbols {
            return symbols.into();
        }
        let flat = |symbol: lsp::DocumentSymbol| {
            let location = lsp::Location { uri: self.uri.clone(), range: symbol.range };
            lsp::SymbolInformation::new(
                None,
                location,
                lsp::BaseSymbolInformation::new(symbol.name, symbol.kind, None, None),
            )
        };
        lsp::DocumentSymbolResponse::SymbolInformationList(symbols.into_iter().map(flat).collect())
    }

    pub fn formatting(&self) -> Option<Vec<lsp::TextEdit>> {
        let text = self.source.text();
        let new_text = crate::format(self.source).ok().filter(|tidy| tidy != text)?;
        Some(vec![lsp::TextEdit { range: self.range(0..text.len()), new_text }])
    }
}

/// A copy of a shipped file, where an editor can open it.
fn unpacked(source: &Source) -> Option<PathBuf> {
    let path = dirs::cache_dir()?.join("spellwright").join(source.name());
    std::fs::create_dir_all(path.parent()?).ok()?;
    files::write(&path, source.text().as_bytes()).ok().map(|()| path)
}
