// A workspace is what one tab keeps: its engine's records, and the page's own state.
//
// Each has one owner at a time. A claim writes its token in a transaction, and as its page goes away
// repeats it in localStorage, which is the one store that can be written then. A tab that finds a token
// not yet repeated takes a copy instead. So two tabs never write to one workspace, and the worst that a
// crashed tab causes is a needless copy. Web Locks would do this, but not on plain http://.
import { result, type Stores, transact } from "./storage";

interface Description {
  id: string;
  /** Copies keep their original's family. The page's is "". */
  family: string;
  created: number;
  owner: string;
}

export interface WorkspaceSummary {
  id: string;
  created: number;
  used: number;
  /** Whether a tab may have it open. A tab that crashed never says otherwise, so this lapses. */
  inUse: boolean;
  /** What the page last gave to saveState. */
  state: unknown;
}

const claimLapses = 30 * 24 * 60 * 60 * 1000;

const token = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const releasedKey = (id: string) => `redlane.released.${id}`;
const isReleased = ({ id, owner }: Description) => localStorage.getItem(releasedKey(id)) === owner;
const chosenKey = (family: string) => `redlane.workspace.${family}`;
const everythingOf = (id: string) => IDBKeyRange.bound([id], [id, []]);

export class Workspace {
  constructor(
    private description: Description,
    /** What the page last gave to saveState. */
    public state: unknown,
    /** Whether this is a copy, made because another tab had the original. */
    readonly forked: boolean,
  ) {
    sessionStorage.setItem(chosenKey(description.family), description.id);
    addEventListener("pagehide", this.onPageHide);
  }

  get id(): string {
    return this.description.id;
  }

  saveState(state: unknown): Promise<void> {
    const { id } = this;
    this.state = state;
    return transact("readwrite", ({ data }) => void data.put(state, [id, "state"]));
  }

  /** Empties the workspace. Close its engine first, and start another afterwards. */
  async reset(): Promise<void> {
    const old = this.description;
    // Under a new id, no write that the old engine still had under way can spoil it.
    this.description = { ...old, id: token(), created: Date.now() };
    this.state = undefined;
    sessionStorage.setItem(chosenKey(old.family), this.id);
    await transact("readwrite", (stores) => {
      remove(stores, old.id);
      stores.workspaces.put(this.description);
    });
  }

  /** Lets another tab have the workspace. Close its engine first. */
  release(): void {
    removeEventListener("pagehide", this.onPageHide);
    localStorage.setItem(releasedKey(this.id), this.description.owner);
  }

  // A page that the Back button may bring back still owns its workspace.
  private readonly onPageHide = ({ persisted }: PageTransitionEvent) => persisted || this.release();
}

/** Takes the workspace that this tab had, or else the one used last, or else a new one. */
export async function claimWorkspace(family = ""): Promise<Workspace> {
  const claimed = await transact("readwrite", async (stores) => {
    const all = await summaries(stores, family);
    const wanted = all.find(({ id }) => id === sessionStorage.getItem(chosenKey(family))) ?? all.at(0);
    const free = wanted !== undefined && isReleased(wanted);
    const description = {
      family,
      owner: token(),
      id: free ? wanted.id : token(),
      created: free ? wanted.created : Date.now(),
    };
    if (wanted && !free) await copy(stores, wanted.id, description.id);
    stores.workspaces.put(description);
    stores.data.put(Date.now(), [description.id, "used"]);
    return { description, state: wanted?.state, forked: wanted !== undefined && !free };
  });
  return new Workspace(claimed.description, claimed.state, claimed.forked);
}

/** Lists the page's workspaces, the one used last first. */
export const listWorkspaces = (): Promise<WorkspaceSummary[]> =>
  transact("readonly", (stores) => summaries(stores, ""));

/** Reloads the page with another workspace. */
export function switchWorkspace(id: string): void {
  sessionStorage.setItem(chosenKey(""), id);
  location.reload();
}

export const removeWorkspace = (id: string): Promise<void> => transact("readwrite", (stores) => remove(stores, id));

async function summaries({ workspaces, data }: Stores, family: string): Promise<(WorkspaceSummary & Description)[]> {
  const descriptions = await result<Description[]>(workspaces.getAll());
  const summarise = async (description: Description) => {
    const [used, state] = await Promise.all(["used", "state"].map((name) => result(data.get([description.id, name]))));
    const last = used ?? description.created;
    return { ...description, used: last, inUse: !isReleased(description) && Date.now() - last < claimLapses, state };
  };
  const all = await Promise.all(descriptions.filter((description) => description.family === family).map(summarise));
  return all.sort((a, b) => b.used - a.used);
}

async function copy({ data }: Stores, from: string, to: string): Promise<void> {
  const range = everythingOf(from);
  const [keys, values] = await Promise.all([result(data.getAllKeys(range)), result(data.getAll(range))]);
  for (const [i, key] of keys.entries()) data.put(values[i], [to, (key as IDBValidKey[])[1]]);
}

function remove({ workspaces, data }: Stores, id: string): void {
  workspaces.delete(id);
  data.delete(everythingOf(id));
  localStorage.removeItem(releasedKey(id));
}
