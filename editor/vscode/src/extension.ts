import { window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const command = workspace.getConfiguration("spirant").get("command", "spirant");
  const projectFiles = "**/*.{scr,srt,vtt,csv,wav,aif,aiff,flac,ogg,mp3,m4a}";
  const options = {
    documentSelector: [{ scheme: "file", language: "spirant" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher(projectFiles) },
  };
  client = new LanguageClient("spirant", "Spirant", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    client = undefined;
    void window.showErrorMessage(
      "Spirant did not start. Put it on your path, or name it in the setting spirant.command.",
    );
  }
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
