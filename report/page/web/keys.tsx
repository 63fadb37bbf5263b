// Keyboard shortcuts, and the dialog that lists them.
import { useLayoutEffect } from "preact/hooks";
import { Modal } from "./modal";

export function useKeys(actions: Record<string, () => void>) {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const action = actions[event.key];
      const typing = event.target instanceof HTMLInputElement;
      const modal = document.querySelector("dialog[open]") !== null;
      // AltGr, which some layouts need for brackets, is reported as Ctrl and Alt.
      const chord = event.metaKey || event.ctrlKey !== event.altKey;
      if (!action || typing || modal || chord) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}

const KEYS: [string[], string][] = [
  [["j", "k"], "next and previous row"],
  [["n", "N"], "next and previous by cost"],
  [["h", "l"], "source pane and SASS pane"],
  [["c"], "waits here or caused here"],
  [["w"], "go to what the row waits for"],
  [["f"], "fold cold stretches, or not"],
  [["p"], "next tab of the panel"],
  [["/"], "find; Enter goes to the next match"],
  [["g"], "go to a kernel by name"],
  [["]", "["], "next and previous kernel"],
  [["o"], "overview"],
  [["t"], "light or dark theme"],
  [["?"], "this list"],
];

export function KeyHelp({ close }: { close: () => void }) {
  return (
    <Modal kind="keys" close={close}>
      <h2>Keys</h2>
      <table>
        {KEYS.map(([keys, action]) => (
          <tr>
            <th>
              {keys.map((key) => (
                <kbd>{key}</kbd>
              ))}
            </th>
            <td>{action}</td>
          </tr>
        ))}
      </table>
    </Modal>
  );
}
