import { CurvetError } from "./error.js";

const STORE = "records";

/**
 * @internal A value that the tabs of an origin share, in IndexedDB. A change there is seen by the
 * next holder of a lock. One in `localStorage` may reach that tab later than the lock does.
 */
export class SharedRecord<Value> {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
  }

  read(): Promise<Value | undefined> {
    return this.#use();
  }

  /** Replaces it in one transaction, which is on the disk when this resolves. */
  async change(edit: (value: Value | undefined) => Value): Promise<void> {
    await this.#use(edit);
  }

  // It connects each time, since a browser may close a connection, as when site data is cleared.
  #use(edit?: (value: Value | undefined) => Value): Promise<Value | undefined> {
    return new Promise<Value | undefined>((resolve, reject) => {
      const opening = indexedDB.open("curvet", 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => {
        const mode = edit ? "readwrite" : "readonly";
        const transaction = opening.result.transaction(STORE, mode, { durability: "strict" });
        const store = transaction.objectStore(STORE);
        const reading = store.get(this.#key) as IDBRequest<Value | undefined>;
        reading.onsuccess = () => edit && store.put(edit(reading.result), this.#key);
        transaction.oncomplete = () => resolve(reading.result);
        transaction.onabort = () => reject(transaction.error);
        opening.result.close(); // once the transaction has ended
      };
    }).catch((cause) => {
      throw new CurvetError("STORAGE_FAILED", "The browser's storage cannot be used.", { cause });
    });
  }
}
