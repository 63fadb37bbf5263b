// Adds the kernel view, themes and keys to a page whose overview is already there.
import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { loadProfile } from "./data";
import type { Profile } from "./data";
import { loadKernel } from "./kernel";
import type { Kernel } from "./kernel";
import { KernelView } from "./kernel_view";
import { KeyHelp, useKeys } from "./keys";
import { useRoute } from "./route";

const root = document.getElementById("app")!;

function fail(error: unknown) {
  render(<p class="gap">This page cannot show its kernels: {String(error)}</p>, root);
}

function App({ profile }: { profile: Profile }) {
  const [route, navigate] = useRoute();
  const rank = profile.kernels.findIndex(({ id }) => `${id}` === route.kernel);
  const entry = profile.kernels[rank];
  const [loaded, setLoaded] = useState<Kernel | undefined>(undefined);

  useLayoutEffect(() => {
    let wanted = true;
    if (entry) loadKernel(profile, entry).then((kernel) => wanted && setLoaded(kernel), fail);
    return () => (wanted = false);
  }, [entry]);
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = route.theme ?? (dark ? "dark" : "light");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    document.getElementById("overview")!.hidden = entry !== undefined;
  }, [theme, entry]);

  const open = (position: number) => {
    const next = profile.kernels[position];
    if (next) navigate({ kernel: `${next.id}` });
  };
  const switchTheme = () => navigate({ ...route, theme: theme === "dark" ? "light" : "dark" });
  useKeys({
    "]": () => open(rank + 1),
    "[": () => open(rank - 1),
    o: () => navigate({}),
    t: switchTheme,
  });

  return (
    <>
      <div class="tools">
        <button onClick={switchTheme}>{theme === "dark" ? "Light" : "Dark"}</button>
        <KeyHelp />
      </div>
      {loaded && loaded.id === entry?.id && (
        <KernelView key={loaded.id} {...{ profile, route, navigate }} kernel={loaded} />
      )}
    </>
  );
}

loadProfile().then((profile) => render(<App profile={profile} />, root), fail);
