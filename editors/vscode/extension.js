const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("spellwright").get("path"), args: ["lsp"] };
  const documentSelector = [{ scheme: "file", language: "spellwright" }];
  client = new LanguageClient("spellwright", "Spellwright", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
