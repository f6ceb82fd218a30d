import assert from 'node:assert/strict';
import { counts, eventually, go, press, shows } from './harness.js';

/** Starts a removal of a folder of the user's, which is a question. */
function startRemoval(home, folder, ...options) {
  home.write(`${folder}/kept`, 'mine\n');
  return home.startRun(`rm -rf ${folder}`, ...options);
}

function card(page, text) {
  return page.locator('.question', { hasText: text });
}

async function pressKey(page, scope, key) {
  await counts(scope.locator('[aria-disabled=true]'), 0);
  await page.keyboard.press(key);
}

export const tests = {
  async 'a card has the whole question, and its buttons skip, run and allowlist'(home) {
    const page = await home.open();
    await shows(page.getByRole('main'), /Nothing waits for you/);
    home.write('Makefile', 'clean:\n\trm -rf skipped\n');
    home.write('skipped/kept', 'mine\n');
    const jobs = [
      home.startRun('make clean', '--agent', 'claude', '--project', home.project, '--task', 'tidy'),
      startRemoval(home, 'ran'),
      startRemoval(home, 'listed'),
    ];
    await counts(page.locator('.question'), 3);
    assert.match(await page.title(), /^\(3\) /);
    await shows(
      card(page, 'skipped'),
      /claude\s+shop\s+Task tidy.*rm -rf skipped.*1 file, 5 B.*bin\/make.*make clean/s,
    );
    await press(card(page, 'skipped'), 'Skip');
    await counts(page.locator('.question'), 2);
    await press(card(page, 'rm -rf ran'), 'Run');
    await counts(page.locator('.question'), 1);
    await press(card(page, 'listed'), 'Add the prefix to the allowlist');
    await counts(page.locator('.question'), 0);
    assert.deepEqual(await Promise.all(jobs.map((job) => job.ended)), [2, 0, 0]);
    assert.deepEqual(
      ['skipped', 'ran', 'listed'].map((name) => home.read(`${name}/kept`)),
      ['mine\n', undefined, undefined],
    );
    assert.deepEqual(home.settings.allow, ['rm -rf listed']);
    await eventually(async () => assert.equal(await page.title(), 'Questions · stile'));
  },

  async 'a key answers the marked card, and a second press does not fall on the next'(home) {
    const page = await home.open();
    const jobs = [];
    for (const name of ['first', 'second', 'third']) {
      jobs.push(startRemoval(home, name));
      await counts(card(page, name), 1);
    }
    // The page's own clock stands still, so the card that moves up cannot become ready in between.
    await counts(page.locator('[aria-disabled=true]'), 0);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60e3);
    await page.keyboard.press('r');
    await counts(card(page, 'first'), 0);
    await page.keyboard.press('r');
    await page.clock.resume();
    await page.keyboard.press('ArrowDown');
    await pressKey(page, card(page, 'third'), 'r');
    await counts(card(page, 'third'), 0);
    await pressKey(page, card(page, 'second'), 's');
    assert.deepEqual(await Promise.all(jobs.map((job) => job.ended)), [0, 126, 0]);
    assert.equal(home.read('second/kept'), 'mine\n');
  },

  async 'a key never answers a card that has been scrolled out of sight'(home) {
    const page = await home.open('questions', await home.newContext({ viewport: { width: 900, height: 520 } }));
    const first = startRemoval(home, 'first');
    await counts(card(page, 'first'), 1);
    const last = startRemoval(home, 'last');
    await counts(card(page, 'last'), 1);
    await page.locator('.scroller').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await shows(page.locator('.question.active'), /rm -rf last/);
    await pressKey(page, card(page, 'last'), 'r');
    assert.deepEqual([await last.ended, first.child.exitCode, home.read('first/kept')], [0, null, 'mine\n']);
  },

  async 'a card goes when it is answered elsewhere or times out, and so does its notification'(home) {
    const context = await home.newContext();
    await context.addInitScript(() => {
      window.notes = [];
      document.hasFocus = () => false;
      window.Notification = class extends EventTarget {
        static permission = 'granted';
        constructor(title, { body }) {
          super();
          window.notes.push(Object.assign(this, { text: `${title}: ${body}` }));
        }
        close() {
          this.text = 'closed';
        }
      };
    });
    const page = await home.open('settings', context);
    const notes = () => page.evaluate(() => window.notes.map((note) => note.text));
    const answered = startRemoval(home, 'answered');
    await eventually(async () => assert.deepEqual(await notes(), ['A high-risk command is about to start: rm']));
    await go(page, 'questions');
    await counts(card(page, 'answered'), 1);
    home.shell(`stile answer ${JSON.parse(home.shell('stile pending --json')).id} skip`);
    await counts(page.locator('.question'), 0);
    assert.deepEqual([await answered.ended, await notes()], [126, ['closed']]);
    const late = startRemoval(home, 'late', '--ask-timeout', '2');
    await counts(card(page, 'late'), 1);
    assert.equal(await late.ended, 126);
    await counts(page.locator('.question'), 0);
  },

  async 'a refused command is retried outside, and a change to a protected file shows its diff'(home) {
    const page = await home.open();
    const retried = home.startRun('echo new > ~/Documents/file');
    await shows(card(page, 'run it again'), /Refused\s+\w+ ~\/Documents\/file/);
    await press(page, 'Run outside');
    assert.deepEqual([await retried.ended, home.read('~/Documents/file')], [0, 'new\n']);
    const configured = home.startRun('git config core.pager less', '--git', '--on-deny', 'ask');
    await shows(page.locator('.question .line.added'), /pager = less/);
    await press(page, 'Once');
    assert.equal(await configured.ended, 0);
    assert.match(home.read('.git/config'), /pager = less/);
  },

  async 'runs wait only while a page is open'(home) {
    const page = await home.open();
    await page.close();
    await eventually(async () => {
      const job = startRemoval(home, 'unwatched', '--ask-timeout', '0.2');
      await job.ended;
      assert.match(job.err, /nobody to ask/);
    });
  },
};
