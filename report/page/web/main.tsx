// Adds the kernel view, the icicle, themes and keys to a page whose overview is already there.
import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { loadProfile } from "./data";
import type { KernelEntry, Profile } from "./data";
import { KernelFinder } from "./finder";
import { Icicle } from "./icicle";
import { loadKernel } from "./kernel";
import type { Kernel } from "./kernel";
import { KernelView } from "./kernel_view";
import { KeyHelp, useKeys } from "./keys";
import { NO_ROW, useRoute } from "./route";
import type { Navigate } from "./route";

const root = document.getElementById("app")!;

function fail(error: unknown) {
  render(<p class="gap">This page cannot show its kernels: {String(error)}</p>, root);
}

/** The last kernel stays until the next is ready, so that the page never blinks. */
function useKernel(profile: Profile, entry: KernelEntry | undefined, byCause: boolean) {
  const [loaded, setLoaded] = useState<Kernel | undefined>(undefined);
  useLayoutEffect(() => {
    let wanted = true;
    const show = (kernel: Kernel) => wanted && setLoaded(kernel);
    if (entry) loadKernel(profile, entry, byCause).then(show, fail);
    else setLoaded(undefined);
    return () => (wanted = false);
  }, [entry, byCause]);
  return entry && loaded;
}

/** It comes back scrolled as it was left. */
function useOverview(profile: Profile, shown: boolean, navigate: Navigate) {
  const scrolled = useRef(0);
  useLayoutEffect(() => {
    const overview = document.getElementById("overview")!;
    if (shown !== overview.hidden) return;
    if (!shown) scrolled.current = scrollY;
    overview.hidden = !shown;
    scrollTo(0, shown ? scrolled.current : 0);
  }, [shown]);
  useLayoutEffect(() => {
    const slot = document.getElementById("icicle");
    const { icicle: nodes, weighted: whole, kernels } = profile;
    if (!slot || nodes.length === 0) return;
    render(<Icicle {...{ profile, nodes, whole, navigate }} kernels={kernels.length} />, slot);
  }, []);
}

function App({ profile }: { profile: Profile }) {
  const [route, navigate] = useRoute();
  const rank = profile.kernels.findIndex(({ id }) => `${id}` === route.kernel);
  const kernel = useKernel(profile, profile.kernels[rank], route.charge === "causes");
  useOverview(profile, rank < 0, navigate);

  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = route.theme ?? (dark ? "dark" : "light");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = route.theme ?? "";
  }, [route.theme]);
  const switchTheme = () => navigate({ theme: theme === "dark" ? "light" : "dark" });

  const [dialog, setDialog] = useState<"keys" | "finder" | undefined>(undefined);
  const close = () => setDialog(undefined);
  const findKernel = () => setDialog("finder");
  const open = (next?: KernelEntry) => next && navigate({ ...NO_ROW, kernel: `${next.id}` });
  useKeys({
    "]": () => open(profile.kernels[rank + 1]),
    "[": () => open(profile.kernels[rank - 1]),
    o: () => navigate({ ...NO_ROW, kernel: undefined, find: undefined }),
    t: switchTheme,
    g: findKernel,
    "?": () => setDialog("keys"),
    ...(rank < 0 && { "/": findKernel }),
  });

  return (
    <>
      <div class="tools">
        <button onClick={findKernel}>Go to kernel</button>
        <button onClick={switchTheme}>{theme === "dark" ? "Light" : "Dark"}</button>
        <button onClick={() => setDialog("keys")}>Keys</button>
      </div>
      {kernel && <KernelView key={kernel.id} {...{ profile, kernel, route, navigate }} />}
      {dialog === "keys" && <KeyHelp close={close} />}
      {dialog === "finder" && <KernelFinder {...{ profile, open, close }} />}
    </>
  );
}

history.scrollRestoration = "manual";
loadProfile().then((profile) => render(<App profile={profile} />, root), fail);
