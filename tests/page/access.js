import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { CHROMIUM, PHONE, counts, eventually, go, press, shows } from './harness.js';

export const tests = {
  async 'an address works once, a reload goes on, and the profile gets no token'(home) {
    const profile = home.expand('~/profile');
    const context = await chromium.launchPersistentContext(profile, CHROMIUM);
    home.contexts.push(context);
    const tokens = new Set();
    context.on('request', (request) => tokens.add(request.headers().authorization?.slice('Bearer '.length)));
    const page = await home.open('settings', context);
    const address = home.server.out.trim();
    assert.doesNotMatch(page.url(), /code/);
    await page.reload();
    await shows(page.getByRole('main'), /How commands run/);
    const second = await home.newPage(context);
    await second.goto(address);
    await shows(second.getByRole('main'), /has been used.*Press Enter/s);
    await context.close();
    const found = (text) =>
      spawnSync('grep', ['-rlaP', [...text].join('\\x00?'), home.path], { env: { LC_ALL: 'C' } }).status === 0;
    const used = [...tokens].filter(Boolean);
    assert.deepEqual([used.length, used.filter(found), found('/#/settings')], [2, [], true]);
  },

  async 'a lost connection says what to do, and a new address opens the page again'(home) {
    const page = await home.open();
    const { port } = new URL(page.url());
    home.server.child.kill('SIGSTOP');
    await shows(page.getByRole('alert'), /is lost/).finally(() => home.server.child.kill('SIGCONT'));
    await shows(page.getByRole('main'), /Nothing waits for you/);
    home.server.child.kill();
    await home.server.ended;
    await shows(page.getByRole('alert'), /connection to stile ui is lost.*start it again/);
    assert.match(await page.title(), /Not connected/);
    const address = await home.serve('--port', port);
    await shows(page.getByRole('main'), /This page is locked/);
    await page.goto(address);
    await shows(page.getByRole('main'), /Nothing waits for you/);
  },

  async 'commands, paths and diffs stay text, with unseen characters spelled out'(home) {
    const markup = '<img src=x onerror=alert(1)>';
    const page = await home.open();
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    home.write(`${markup}\u202e/file`, '');
    const job = home.start(['run', '--task', markup, '--', 'rm', '-rf', `${markup}\u202e`, '\u001b[2J\nx\u200b']);
    await shows(page.locator('.question .command'), /<img src=x onerror=alert\(1\)>U\+202E.*\\x1b\[2J\\n\s*xU\+200B/s);
    await press(page, 'Skip');
    await job.ended;
    await home.run(`printf '${markup}\\r\\342\\201\\246\\n' > $'odd\\xff\\n<b>'`);
    await go(page, 'timeline');
    await page.locator('.run', { hasText: 'printf' }).click();
    await shows(page.locator('.file'), /odd\\xff \\n\s*<b>.*<img src=x onerror=alert\(1\)>\\r U\+2066/s);
    assert.doesNotMatch(await page.locator('body').textContent(), /[\p{Cf}\r\uef80-\uefff]/u);
    assert.equal(await page.locator('main img, main b').count(), 0);
    await page.locator('.file').getByRole('button', { name: /^Undo/ }).click();
    await press(page.getByRole('dialog'), 'Undo');
    await eventually(() => assert.doesNotMatch(home.shell('ls'), /odd/));
    assert.deepEqual(
      requests.filter((url) => !/^http:\/\/127.0.0.1:\d+\/(api\/|icon.svg)/.test(url)),
      [],
    );
    await assert.rejects(
      page.evaluate(() => (document.body.innerHTML = '<b>')),
      /TrustedHTML/,
    );
    home.pageErrors.length = 0;
  },

  async 'the language and the theme follow the browser, and a choice lasts'(home) {
    const page = await home.open('questions', await home.newContext({ locale: 'zh-CN', colorScheme: 'dark' }));
    const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
    const job = home.startRun('echo > ~/Documents/file');
    await shows(page.locator('.question'), /命令执行失败，是否重试？/);
    await press(page, '否');
    await job.ended;
    await go(page, 'timeline');
    await shows(page.getByRole('region', { name: '拒绝记录' }), /在沙箱中是只读的/);
    assert.equal(await isDark(), true);
    await page.getByLabel('主题').selectOption('light');
    await page.getByLabel('语言').selectOption('en');
    await page.goto(await home.serve());
    await shows(page.getByRole('main'), /Nothing waits for you/);
    assert.equal(await isDark(), false);
  },

  async "at a phone's width nothing overflows, and each pane leads to the next"(home) {
    await home.run(`echo ${'wide'.repeat(99)} > ${'name'.repeat(40)}`, '--task', 'task'.repeat(30));
    const page = await home.open('timeline', await home.newContext(PHONE));
    const fits = async () => {
      const wide = await page
        .locator('body, .scroller')
        .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className));
      assert.deepEqual(wide, []);
    };
    await page.getByRole('link', { name: 'Projects', exact: true }).tap();
    await page.locator('.task').tap();
    await counts(page.locator('.run:visible'), 1);
    await fits();
    await page.locator('.run').tap();
    await shows(page.locator('.line.added'), /widewide/);
    await fits();
    await page.getByRole('link', { name: 'Settings' }).tap();
    await counts(page.locator('.hooks li'), 7);
    await fits();
    home.startRun(`rm -rf ~/Documents ${'wide'.repeat(99)}`);
    await page.getByRole('link', { name: 'Questions' }).tap();
    await counts(page.locator('.question'), 1);
    await fits();
  },

  async 'a command is undone with the keyboard alone'(home) {
    await home.run('touch older');
    await home.run('touch newer');
    const page = await home.open();
    async function tabTo(text) {
      await counts(page.locator('a, button').filter({ hasText: text }).first(), 1);
      for (
        let presses = 0;
        !(await page.locator('a:focus, button:focus').filter({ hasText: text }).count());
        presses++
      ) {
        assert.ok(presses < 40, `Tab does not reach ${text}`);
        await page.keyboard.press('Tab');
      }
    }
    await page.keyboard.press('2');
    await tabTo('touch newer');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await tabTo('Undo this command');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('dialog'), /Remove\s+older/);
    await tabTo(/^Undo$/);
    await page.keyboard.press('Enter');
    await eventually(() => assert.deepEqual([home.read('older'), home.read('newer')], [undefined, '']));
  },
};
