// A stock browser on a report, with a record of all that the page complains of.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { decode } from "fast-png";
import puppeteer from "puppeteer-core";

import { FOLDER } from "./runs.mjs";

const PROGRAMS = { chromium: ["chromium"], firefox: ["firefox-esr", "firefox"] };

function programOf(name) {
  const folders = process.env.PATH.split(delimiter);
  const paths = PROGRAMS[name].flatMap((program) => folders.map((each) => join(each, program)));
  const path = process.env[name.toUpperCase()] ?? paths.find(existsSync);
  if (!path) throw new Error(`Put ${name} on the PATH, or name it in ${name.toUpperCase()}.`);
  return path;
}

export function launch(name, downloads, { args = [], preferences = {} } = {}) {
  const common = { executablePath: programOf(name), defaultViewport: null };
  if (name === "firefox") {
    const saving = { "browser.download.folderList": 2, "browser.download.dir": downloads };
    const extraPrefsFirefox = {
      ...saving,
      "browser.download.alwaysOpenPanel": false,
      "general.smoothScroll": false,
      ...preferences,
    };
    return puppeteer.launch({ ...common, browser: "firefox", extraPrefsFirefox });
  }
  return puppeteer.launch({
    ...common,
    // CI runs as root, where Chromium will not start its sandbox.
    args: ["--no-sandbox", "--disable-gpu", "--disable-smooth-scrolling", ...args],
    downloadBehavior: { policy: "allow", downloadPath: downloads },
  });
}

/** The elements that match a selector and, if it is given, have exactly this text or label. */
function inPage(selector, text) {
  const matches = (node) =>
    [node.textContent.trim(), node.getAttribute("aria-label")].includes(text);
  return [...document.querySelectorAll(selector)].filter((node) => !text || matches(node));
}

export class Visit {
  /** Console errors, exceptions and dialogs. */
  problems = [];
  #loads = 0;

  constructor(page, browserName, downloads) {
    Object.assign(this, { page, browserName, downloads });
    page.on(
      "console",
      (message) => message.type() === "error" && this.problems.push(message.text()),
    );
    page.on("pageerror", (error) => this.problems.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => {
      this.problems.push(`a dialog opened: ${dialog.message()}`);
      dialog.dismiss();
    });
  }

  /** Loads a page afresh. `file` is in the tests' folder, or a whole address. */
  async load(file, address = {}) {
    const url = file.startsWith("http:") ? file : pathToFileURL(join(FOLDER, file));
    await this.page.goto(`${url}?${this.#loads++}#${new URLSearchParams(address)}`);
    await this.settle();
  }

  /** Changes the address as a paste would. */
  async open(address) {
    await this.page.evaluate(
      (text) => location.assign(`#${text}`),
      String(new URLSearchParams(address)),
    );
    await this.settle();
  }

  async back() {
    await this.page.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener("popstate", () => resolve(), { once: true });
          history.back();
        }),
    );
    await this.settle();
  }

  /** Waits until the view is built and all that is on screen is drawn. */
  settle() {
    return this.page.evaluate(async () => {
      const isOnScreen = (node) => {
        const box = node.getBoundingClientRect();
        const frame = node.closest(".scrolls")?.getBoundingClientRect() ?? box;
        // What lies under a border or a scroll bar is not loaded.
        const bar = frame === box ? 0 : 16;
        return (
          box.width > 0 &&
          Math.max(box.top, frame.top + bar, 0) <=
            Math.min(box.bottom, frame.bottom - bar, innerHeight) &&
          Math.max(box.left, frame.left + bar, 0) <
            Math.min(box.right, frame.right - bar, innerWidth)
        );
      };
      const busy = () =>
        [...document.querySelectorAll("#summary, [aria-busy=true]")].find(isOnScreen);
      const deadline = Date.now() + 60_000;
      for (let calm = 0; calm < 3; calm = busy() ? 0 : calm + 1) {
        if (Date.now() > deadline)
          throw new Error(`still busy: ${busy()?.outerHTML.slice(0, 200)}`);
        await new Promise(requestAnimationFrame);
      }
    });
  }

  async find(selector, text, index = 0) {
    const all = await this.page.evaluateHandle(inPage, selector, text);
    const node = (await all.evaluateHandle((nodes, at) => nodes.at(at), index)).asElement();
    if (!node) throw new Error(`Nothing matches ${selector} ${text ?? ""}`);
    return node;
  }

  texts(selector) {
    return this.page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent.trim()));
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** The cells of each row of a table. */
  rows(selector) {
    return this.page.$$eval(`${selector} tbody tr`, (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent.trim())),
    );
  }

  /** Where an element is in the window, once it has been brought into sight. */
  async box(target) {
    const node = typeof target === "string" ? await this.find(target) : target;
    const measure = (each) => {
      each.scrollIntoView({ block: "nearest", inline: "nearest" });
      const { x, y, width, height } = each.getBoundingClientRect();
      return {
        x,
        y,
        width,
        height,
        middle: [Math.round(x + width / 2), Math.round(y + height / 2)],
      };
    };
    return node.evaluate(measure);
  }

  async click(selector, text, index) {
    await this.page.mouse.click(...(await this.box(await this.find(selector, text, index))).middle);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async holding(key, action) {
    await this.page.keyboard.down(key);
    await action();
    await this.page.keyboard.up(key);
  }

  /** Chooses from a menu's open list, which leaves the focus on the menu as a click does. */
  async choose(label, value) {
    const menu = await this.find("select", label);
    await menu.evaluate((node) => node.focus({ preventScroll: true }));
    const chosen = await menu.select(value);
    if (chosen.length === 0) throw new Error(`${label} has no ${value}`);
    await this.settle();
  }

  async drag(target, across, down) {
    const [x, y] = (await this.box(target)).middle;
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + across, y + down, { steps: 2 });
    await this.page.mouse.up();
    await this.settle();
  }

  async swipe(target, across, down) {
    const [x, y] = (await this.box(target)).middle;
    const touch = await this.page.touchscreen.touchStart(x, y);
    for (const share of [0.05, 0.1, 0.4, 0.7, 1])
      await touch.move(Math.round(x + share * across), Math.round(y + share * down));
    await touch.end();
    await this.settle();
  }

  /** The URL fragment, once the page has had time to write its state there. */
  async address() {
    const hash = await this.page.evaluate(
      () => new Promise((resolve) => window.setTimeout(() => resolve(location.hash), 150)),
    );
    return Object.fromEntries(new URLSearchParams(hash.slice(1)));
  }

  /** What the screen shows of an element, whose edges the browser snaps to device pixels. */
  async screenOf(target) {
    const box = await this.box(target);
    await this.settle();
    const ratio = await this.page.evaluate(() => devicePixelRatio);
    const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((each) =>
      Math.round(each * ratio),
    );
    const screen = decode(await this.page.screenshot({ captureBeyondViewport: false }));
    return { ...screen, shown: { left, top, width, height } };
  }

  /** The name and bytes of the file that `action` saves. */
  async saved(action) {
    for (const name of readdirSync(this.downloads)) rmSync(join(this.downloads, name));
    await action();
    for (let tries = 0; tries < 600; tries++) {
      const [name, ...others] = readdirSync(this.downloads);
      const isDone = name && others.length === 0 && !/^\.|\.(crdownload|part)$/.test(name);
      const bytes = isDone && readFileSync(join(this.downloads, name));
      if (bytes?.length) return { name, bytes };
      await setTimeout(50);
    }
    throw new Error("Nothing was saved.");
  }
}

/** Gives a kind of test that opens a report in one shared page, and fails on any of its problems. */
export function browserTests(browserName, options) {
  let browser;
  let visit;
  before(async () => {
    mkdirSync(join(FOLDER, "downloads"), { recursive: true });
    const downloads = mkdtempSync(join(FOLDER, "downloads", browserName));
    browser = await launch(browserName, downloads, options);
    visit = new Visit(await browser.newPage(), browserName, downloads);
  });
  after(() => browser.close());
  return (name, { file = "faults/index.html", at, screen = [1280, 900], only }, body) => {
    if (only && only !== browserName) return;
    test(`${browserName}: ${name}`, async () => {
      visit.problems.length = 0;
      if (screen) {
        const [width, height] = screen;
        await visit.page.setViewport({
          width,
          height,
          ...(browserName === "chromium" && { hasTouch: width < 500 }),
        });
      }
      await visit.page.mouse.move(0, 0);
      await visit.load(file, at);
      await body(visit, visit.page);
      const { problems } = visit;
      if (problems.length > 0) throw new Error(problems.join("\n"));
    });
  };
}
