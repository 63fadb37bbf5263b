// A dialog that is open for as long as it is drawn. Escape, or a click outside, asks to close it.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  kind: string;
  close: () => void;
  children: ComponentChildren;
}

export function Modal({ kind, close, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const click = ({ target }: MouseEvent) => target === dialog.current && close();
  return (
    <dialog ref={dialog} class={kind} onClose={close} onClick={click}>
      <div>{children}</div>
    </dialog>
  );
}
