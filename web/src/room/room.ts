// A Room is a desk whose engine is a member of a room. The engine knows all that there is to know;
// this class mirrors its view in signals, and fits the desk to it.

import { batch, computed, effect, signal } from "@preact/signals";
import type { JournalPresence, RoomView } from "../engine";
import type { Desk } from "../page/desk";
import type { Playground } from "../page/playground";
import type { Scenario } from "../scenario/view";
import { roomText } from "../text/room";
import { ownerSecret, publicLink, RoomLink } from "./link";
import { pass, saveDesk, savedDesk, savedName, saveName, saveSecret } from "./memory";
import { NoRelay, post } from "./relay";
import { Starter } from "./starter";

/** journal.Rank */
export const WATCHER = 0;
export const OWNER = 2;

/** How long an engine may take to follow a reset before it counts as hung. */
const resetPatience = 5000;

type Action =
  "setName" | "arm" | "report" | "freeze" | "lock" | "shareControls" | "remove" | "setScenario" | "startSignal";

export class Room {
  readonly desk: Desk;
  /** Undefined until the engine has said anything. */
  readonly view = signal<RoomView | undefined>(undefined);
  readonly unreachable = signal(false);
  /** Whether the tab has ever caught up. */
  readonly joined = signal(false);
  readonly named = signal(savedName() !== "");
  readonly projecting = signal(false);
  readonly scenario = signal<Scenario | undefined>(undefined);
  readonly members = computed<JournalPresence[]>(() => this.view.value?.members ?? []);
  readonly starter = new Starter(this);
  readonly link: string;
  /** It does not wait for the relay's word, so that an owner whose engine hangs can still reset. */
  readonly owned: boolean;
  /** The scenario that this tab has loaded for everyone, until it comes back. */
  #offered?: string;
  /** The epoch that this tab has asked to end with a reset, until the next one is here. */
  #resetOf?: number;

  constructor(
    readonly playground: Playground,
    readonly url: URL,
  ) {
    const engine = playground.visit({ name: playground.locale.text(roomText).room });
    this.desk = playground.desk;
    this.link = publicLink(url);
    this.owned = ownerSecret(url) !== "";
    for (const right of Object.values(this.desk.rights)) right.value = false;
    new RoomLink(engine, url, {
      name: savedName() || (this.owned ? "owner" : ""),
      pass: pass(),
      onView: (view, failures) => batch(() => this.#take(view, failures)),
    });
    engine.on("close", () => {
      const view = this.view.value;
      if (view && !this.desk.closed) this.#take({ ...view, link: "stuck" }, 0);
    });
  }

  control(action: Action, value: string | number | boolean): Promise<unknown> {
    const request = typeof value === "string" ? { action, text: value } : { action, number: Number(value) };
    return this.desk.engine.ask("room.control", request).catch(this.desk.report);
  }

  rename(name: string): void {
    this.named.value = saveName(name) !== "";
    void this.control("setName", name);
  }

  /** Shows a scenario to everyone. If it is a race, this tab also runs its set-up. */
  offer(source: string): void {
    this.#offered = source;
    void this.control("setScenario", source);
  }

  /** Goes by HTTP, not through the engine, which may be the very thing that needs it. */
  async reset(): Promise<void> {
    const epoch = this.view.value?.epoch;
    this.#resetOf = epoch;
    try {
      await post(`${this.link}/reset`, ownerSecret(this.url));
      setTimeout(() => {
        if (!this.desk.closed && this.view.value?.epoch === epoch) location.reload();
      }, resetPatience);
    } catch (error) {
      this.#resetOf = undefined;
      this.desk.report(error instanceof NoRelay ? this.playground.locale.text(roomText).noAnswer : error);
    }
  }

  #take(view: RoomView, failures: number): void {
    const before = this.view.value;
    const { rights } = this.desk;
    const { rank, name } = view.self;
    this.view.value = view;
    this.unreachable.value = view.link === "offline" && failures > 0;
    if (name) this.#renamePanes(name);
    if (view.link === "live" && !this.joined.value) {
      this.joined.value = true;
      if (rank === OWNER) saveSecret(this.url);
      if (rank !== WATCHER) this.#openPanes(name);
    }
    const inRoom = this.joined.value && view.link !== "gone" && view.link !== "stuck";
    rights.send.value = inRoom && rank !== WATCHER && (rank === OWNER || !view.frozen);
    rights.control.value = rights.send.value && (rank === OWNER || view.shared);
    if (view.scenarioTurn !== (before?.scenarioTurn ?? 0)) this.#loadScenario().catch(this.desk.report);
    if (before && inRoom) this.starter.follow(before, view);
    if (this.#resetOf !== undefined && view.epoch !== this.#resetOf && view.link === "live") {
      this.#resetOf = undefined;
      this.#setUpRace().catch(this.desk.report);
    }
  }

  /** Gives the member a shell or, after a reload, the panes and scripts that the tab had. */
  #openPanes(member: string): void {
    const { desk, url } = this;
    const saved = savedDesk(url);
    if (saved) {
      desk.scripts.value = saved.scripts;
      for (const { kind, name, history = [], delay = 0 } of saved.panes) {
        const pane = desk.add(kind, member + name.slice(saved.member.length));
        pane.history.value = history;
        pane.delay.value = delay;
      }
    }
    (desk.panes.value[0] ?? desk.add("shell")).wantsFocus = this.named.value;
    effect(() => saveDesk(url, { ...desk.saved(), member: desk.member.value }));
  }

  #renamePanes(name: string): void {
    const { member, panes } = this.desk;
    const old = member.value;
    member.value = name;
    if (old === "" || old === name) return;
    // The desk may have seen the connections' new names first, and given them panes.
    panes.value = panes.value.filter((pane) => pane.name.value.split("-")[0] === old);
    for (const pane of panes.value) {
      const renamed = name + pane.name.value.slice(old.length);
      this.playground.recolour(pane.name.value, renamed);
      pane.name.value = renamed;
    }
  }

  async #loadScenario(): Promise<void> {
    const { engine } = this.desk;
    const [{ Scenario }, { showScenario }, source] = await Promise.all([
      import("../scenario/view"),
      import("./scenarios"),
      engine.ask("room.scenario"),
    ]);
    if (this.desk.closed) return;
    const scenario = source ? await Scenario.load(this.playground, source) : undefined;
    this.scenario.value = scenario;
    this.starter.followScenario();
    showScenario(this);
    if (!scenario || source !== this.#offered) return;
    this.#offered = undefined;
    await this.#setUpRace();
  }

  async #setUpRace(): Promise<void> {
    const scenario = this.scenario.value;
    if (this.starter.programs.value.length > 0) await scenario?.run({ from: 0, to: scenario.outline.value.steps });
  }
}
