const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("gfxasm");
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("flags")] };
  client = new LanguageClient("gfxasm", server, { documentSelector: [{ language: "amdgpu" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
