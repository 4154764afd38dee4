import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { listWorkspaces, switchWorkspace, type WorkspaceSummary } from "../engine/workspace";
import { useLocale, useText } from "../text/locale";
import { pageText } from "../text/page";
import { uiText } from "../text/ui";
import { Button, Dialog, Menu, MenuGroup, MenuItem } from "../ui";
import { usePlayground } from "./playground";
import { readSaved } from "./saved";

export function WorkspaceMenu(): VNode {
  const playground = usePlayground();
  const t = useText(pageText);
  if (!playground.atHome) {
    return (
      <Button class="header-home" icon="back" title={t.goHomeDetail} onClick={() => playground.goHome()}>
        {t.goHome}
      </Button>
    );
  }
  return (
    <Menu icon="layers" text={t.workspace}>
      <MenuGroup>
        <MenuItem
          icon="trash"
          detail={t.resetDetail}
          onSelect={() => {
            playground.dialog.value = <ConfirmReset />;
          }}
        >
          {t.reset}
        </MenuItem>
      </MenuGroup>
      {playground.options.workspace && <Workspaces current={playground.options.workspace.id} />}
    </Menu>
  );
}

function Workspaces({ current }: { current: string }): VNode {
  const { report } = usePlayground();
  const t = useText(pageText);
  const language = useLocale().language.value;
  const all = useSignal<WorkspaceSummary[]>([]);
  useEffect(() => {
    listWorkspaces().then((list) => {
      all.value = list;
    }, report);
  }, []);

  return (
    <MenuGroup heading={t.workspaces}>
      {all.value.map(({ id, used, state }) => (
        <MenuItem
          key={id}
          checked={id === current}
          detail={readSaved(state)
            .panes.find(({ history }) => history?.length)
            ?.history?.at(-1)
            ?.slice(0, 60)}
          onSelect={() => id === current || switchWorkspace(id)}
        >
          {id === current
            ? t.thisTab
            : new Date(used).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" })}
        </MenuItem>
      ))}
    </MenuGroup>
  );
}

function ConfirmReset(): VNode {
  const playground = usePlayground();
  const t = useText(pageText);
  const { cancel } = useText(uiText);
  function reset(): void {
    playground.closeDialog();
    playground.reset().catch(playground.report);
  }
  return (
    <Dialog
      title={t.resetTitle}
      onClose={playground.closeDialog}
      actions={
        <>
          <Button autofocus onClick={playground.closeDialog}>
            {cancel}
          </Button>
          <Button kind="danger" onClick={reset}>
            {t.reset}
          </Button>
        </>
      }
    >
      <p>{t.resetWarning}</p>
    </Dialog>
  );
}
