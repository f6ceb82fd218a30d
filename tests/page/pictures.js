// Takes a picture of every screen, in both languages and themes and at a phone's width: node pictures.js FOLDER
import fs from 'node:fs';
import net from 'node:net';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { CHROMIUM, Home, counts, go } from './harness.js';

const TASK = 'fix-login';
const LOGIN = `import { findUser } from './users.js';
import { verify } from './passwords.js';

export async function logIn(request, response) {
  const user = await findUser(request.body.email);
  if (user.password === request.body.password) {
    request.session.user = user.id;
    return response.redirect('/account');
  }
  return response.status(401).render('login');
}
`;
const FIXED = LOGIN.replace(
  'user.password === request.body.password',
  'user && (await verify(user.hash, request.body.password))',
).replace('    request.session.user', '    await request.session.regenerate();\n    request.session.user');

const folder = process.argv[2];
fs.mkdirSync(folder, { recursive: true });
const browser = await chromium.launch(CHROMIUM);
const home = new Home(browser);
const inTurn = (turn) => ['--agent', 'claude', '--project', home.project, '--task', TASK, '--turn', turn];

async function makeHistory() {
  const peer = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  await once(peer, 'listening');
  home.write('src/login.js', LOGIN);
  home.write('Makefile', 'test:\n\tgrep -q verify src/login.js\n\tls src | wc -l\nrelease:\n\trm -rf uploads\n');
  home.write('~/login.js', FIXED);
  home.write('~/blog/index.md', '# Blog\n');
  home.shell(
    'git add . && git commit -qm login && mkdir uploads && head -c 900000 /dev/zero | split -b 30000 - uploads/',
  );
  home.settings = { allow: ['docker compose up', 'gh pr'], filesystem: { hide: ['~/Documents/taxes'] } };
  await home.start(['run', '--task', 'new-post', '-c', 'echo Hello > post.md'], { cwd: '~/blog' }).ended;
  await home.run(
    'echo x > ~/.toolrc; echo "alias x=y" > ~/Documents/file; touch .git/hooks/pre-commit',
    '--mode',
    'quarantine',
    '--session',
    'try-installer',
  );
  await home.run('git log --oneline -5', ...inTurn('a'));
  await home.run('grep -rn password src', ...inTurn('a'));
  await home.run('cp ../login.js src/login.js', ...inTurn('b'));
  await home.run('mkdir test && echo "import \'../src/login.js\';" > test/login.js', ...inTurn('b'));
  await home.run('make test', ...inTurn('b'));
  await home.run('echo "cache=on" > ~/.shoprc', ...inTurn('b'));
  await home.run(`: <> /dev/tcp/127.0.0.1/${peer.address().port}`, '--net', 'ask', '--audit', 'writes', ...inTurn('b'));
  await home.run('git mv src/main.c src/app.c', '--git', ...inTurn('c'));
  await home.start(['undo']).ended;
  home.startRun('sleep 900', ...inTurn('c'));
  peer.close();
}

async function pictures(page, name) {
  await sleep(900);
  for (const [suffix, size] of [
    ['', { width: 1360, height: 850 }],
    ['-phone', { width: 375, height: 720 }],
  ]) {
    await page.setViewportSize(size);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
      await sleep(100);
      await page.screenshot({ path: `${folder}/${name}-${colorScheme}${suffix}.png` });
    }
  }
  await page.setViewportSize({ width: 1360, height: 850 });
}

async function inBothLanguages(page, name, prepare = () => {}) {
  for (const language of ['zh', 'en']) {
    await page.keyboard.press('Escape');
    await page.locator('.preferences select').first().selectOption(language);
    await page.locator('select').first().blur();
    await prepare();
    await pictures(page, `${name}-${language}`);
  }
  await page.keyboard.press('Escape');
}

async function takeAll() {
  const page = await home.open();
  const screen = (name, route, prepare) => go(page, route).then(() => inBothLanguages(page, name, prepare));
  const project = `project=${encodeURIComponent(home.project)}`;
  for (const name of ['questions', 'timeline', 'sessions']) await screen(`empty-${name}`, name);
  await makeHistory();
  home.startRun('make release', ...inTurn('c'));
  await sleep(300);
  home.startRun('git config core.pager less', '--git', '--on-deny', 'ask');
  await sleep(300);
  home.startRun('echo "a\u202eb\u001b[2J" > ~/Documents/notes');
  await go(page, 'questions');
  await counts(page.locator('.question'), 3);
  await inBothLanguages(page, 'questions');
  await screen('questions-more', 'questions', () => page.locator('.question').last().focus());
  await screen('all', 'timeline');
  await screen('projects', `timeline?${project}&pane=tree`);
  await screen('turn', `timeline?${project}&task=${TASK}&turn=2`);
  home.write('src/login.js', `${FIXED}// mine\n`);
  await inBothLanguages(page, 'undo', () => page.locator('.details > .actions button').first().click());
  await page.locator('.run', { hasText: '.shoprc' }).click();
  await inBothLanguages(page, 'run');
  await inBothLanguages(page, 'remedy', () => page.locator('.details .rows button').first().click());
  await page.locator('.run', { hasText: 'sleep' }).click();
  await inBothLanguages(page, 'live');
  await screen('session', 'sessions?name=try-installer', () => page.getByRole('checkbox').first().check());
  await inBothLanguages(page, 'apply', () => page.locator('.details > .actions button').nth(1).click());
  await screen('settings', `settings?${project}`, async () => {
    await page.locator('.try input.mono').fill('git push --force');
    await page.keyboard.press('Enter');
    await page.locator('#field-askTimeout').fill('soon');
    await page.keyboard.press('Enter');
  });
  await screen('settings-paths', 'settings', () => page.locator('#field-hideSecrets').scrollIntoViewIfNeeded());
  await screen('settings-hooks', 'settings', () => page.locator('.hooks li').last().scrollIntoViewIfNeeded());
  home.server.child.kill();
  await screen('lost', 'questions');
}

try {
  await takeAll();
  const page = await home.newPage(await home.newContext());
  await page.goto((await home.serve()).replace(/#.*/, ''));
  await inBothLanguages(page, 'locked');
} finally {
  await home.remove();
  await browser.close();
}
