// Keyboard shortcuts, and the dialog that lists them.
import { useLayoutEffect, useRef } from "preact/hooks";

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
  [["/"], "find; Enter goes to the next match"],
  [["]", "["], "next and previous kernel"],
  [["o"], "overview"],
  [["t"], "light or dark theme"],
  [["?"], "this list"],
];

export function KeyHelp() {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useKeys({ "?": open });
  return (
    <>
      <button onClick={open}>Keys</button>
      <dialog ref={dialog} onClick={() => dialog.current?.close()}>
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
      </dialog>
    </>
  );
}
