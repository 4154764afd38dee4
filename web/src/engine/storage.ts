// The IndexedDB database that holds workspaces. docs/storage.md describes it.

export interface Stores {
  /** A description of each workspace, by its id. */
  workspaces: IDBObjectStore;
  /** Under [id, number] a workspace's records, and under [id, name] its other values. */
  data: IDBObjectStore;
}

let database: Promise<IDBDatabase> | undefined;

export const result = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("redlane", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("workspaces", { keyPath: "id" });
    request.result.createObjectStore("data");
  };
  return result(request);
}

/** Runs work in one transaction, and gives its result once that is committed. */
export async function transact<T>(mode: IDBTransactionMode, work: (stores: Stores) => T | Promise<T>): Promise<T> {
  database ??= open();
  const transaction = (await database).transaction(["workspaces", "data"], mode, { durability: "relaxed" });
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const run = async () => {
    try {
      const outcome = work({
        workspaces: transaction.objectStore("workspaces"),
        data: transaction.objectStore("data"),
      });
      if (!(outcome instanceof Promise)) transaction.commit(); // then it ends even if the page does first
      return await outcome;
    } catch (error) {
      if (!transaction.error) transaction.abort();
      throw error;
    }
  };
  return (await Promise.all([run(), committed]))[0];
}

const recordsOf = (id: string) => IDBKeyRange.bound([id, 0], [id, Infinity]);

/** The records of one workspace. A change is kept until a write succeeds, so the store is never left with a gap. */
export class RecordStore {
  failing = false;
  private clear = false;
  private changes = new Map<number, Uint8Array | undefined>();

  constructor(private readonly id: string) {}

  read(): Promise<Uint8Array[]> {
    return transact("readonly", ({ data }) => result(data.getAll(recordsOf(this.id))));
  }

  change(kind: "clear" | "remove" | "put", key: number, record: Uint8Array): void {
    if (kind === "clear") {
      this.clear = true;
      this.changes.clear();
    } else {
      this.changes.set(key, kind === "put" ? record : undefined);
    }
  }

  /** No change may be made while this is under way. */
  async write(): Promise<void> {
    if (this.changes.size === 0) return;
    this.failing = true;
    await transact("readwrite", ({ data }) => {
      if (this.clear) data.delete(recordsOf(this.id));
      for (const [key, record] of this.changes) {
        if (record) data.put(record, [this.id, key]);
        else data.delete([this.id, key]);
      }
      data.put(Date.now(), [this.id, "used"]);
    });
    this.failing = this.clear = false;
    this.changes.clear();
  }
}
