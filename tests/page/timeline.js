import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { counts, eventually, go, press, shows } from './harness.js';

function row(page, text) {
  return page.locator('.run', { hasText: text });
}

function details(page) {
  return page.getByRole('region', { name: 'Details' });
}

async function confirm(page, name) {
  await press(page.getByRole('dialog'), name);
  await counts(page.getByRole('dialog'), 0);
}

function inTurn(turn) {
  return ['--task', 'job', '--turn', turn];
}

function contents(home, ...names) {
  return names.map((name) => home.read(name));
}

export const tests = {
  async 'projects, tasks, turns and commands come as they run, each with its details'(home) {
    const page = await home.open('timeline');
    const peer = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    await once(peer, 'listening');
    const { port } = peer.address();
    await shows(page.getByRole('main'), /No commands yet/);
    home.write('~/blog/post', '');
    await home.start(['run', '-c', 'touch elsewhere'], { cwd: '~/blog' }).ended;
    await home.run(
      `sh -c 'sed -i s/0/1/ src/main.c; true'; : <> /dev/tcp/127.0.0.1/${port}`,
      '--audit',
      'writes',
      ...inTurn('a'),
    );
    peer.close();
    await home.run('sed -i s/1/2/ src/main.c; exit 3', ...inTurn('b'));
    await shows(page.locator('.runs'), /Turn 2.*exit 3.*Failed with status 3.*Turn 1.*touch elsewhere/s);
    await page.locator('.entry', { hasText: 'job' }).click();
    await counts(page.locator('.run'), 2);
    await shows(details(page), /2 commands\s+1 failed\s+Logs verified.*-\s+return 0;.*\+\s+return 2;/s);
    await row(page, 's/0/1/').click();
    await shows(details(page).locator('.line.added'), /return 1;/);
    await details(page).locator('summary', { hasText: 'Hosts' }).click();
    await shows(details(page), new RegExp(`Succeeded\\s+Log verified.*127.0.0.1\\s+Reached, port ${port}`, 's'));
    const depths = await page
      .locator('.process')
      .evaluateAll((all) => all.map((each) => each.style.getPropertyValue('--depth')));
    assert.deepEqual(depths, ['0', '1', '2']);
  },

  async 'an edited log is said not to verify'(home) {
    await home.run('echo genuine');
    home.shell('sed -i s/genuine/altered/ ~/.local/state/stile/runs/*/log.jsonl');
    await shows(details(await home.open('timeline')), /Log does not verify.*record 1 was edited/is);
  },

  async 'the button of a refusal saves its remedy, for that project'(home) {
    const line = 'echo new > ~/Documents/file';
    home.settings = { retry: 'never' };
    assert.equal(await home.run(line), 1);
    const page = await home.open('timeline');
    await row(page, line).click();
    await shows(details(page), /Failed with status 1.*Refusals/s);
    await press(page, 'Allow…');
    await confirm(page, 'Save');
    await shows(details(page), /Allowed now/);
    const filesystem = { readWrite: [home.expand('~/Documents/file')] };
    assert.deepEqual(home.settings, { retry: 'never', projects: { [home.project]: { filesystem } } });
    assert.deepEqual([await home.run(line), home.read('~/Documents/file')], [0, 'new\n']);
    await home.run('cd src && touch ../../.profile 2>&1 | tail -1');
    await row(page, '.profile').click();
    await press(page, 'Allow…');
    await shows(page.getByRole('dialog'), /can run code outside the sandbox.*Allow anyway/s);
    await confirm(page, 'Cancel');
    await page.getByRole('link', { name: 'Let it run outside…' }).click();
    await counts(page.locator('#field-allow:focus'), 1);
    await page.keyboard.press('Enter');
    await eventually(() => assert.deepEqual(home.settings.projects[home.project].allow, ['touch ../../.profile']));
  },

  async 'a file, a command, a turn and a task are undone, and redone'(home) {
    await home.run('echo 1 > a', ...inTurn('a'));
    await home.run('echo 2 > b', ...inTurn('b'));
    await home.run('echo 3 | tee c > d', ...inTurn('b'));
    const page = await home.open('timeline');
    const state = () =>
      contents(home, 'a', 'b', 'c', 'd')
        .map((text) => text?.trim() ?? '-')
        .join('');
    await page.locator('.entry', { hasText: 'job' }).click();
    await counts(page.locator('.file'), 4);
    await row(page, 'tee c').click();
    await counts(page.locator('.file'), 2);
    await press(page, 'Undo d');
    await shows(page.getByRole('dialog'), /changes one file.*Remove\s+d/s);
    assert.equal(state(), '1233');
    await confirm(page, 'Undo');
    await shows(row(page, 'tee c'), /Partly undone/);
    assert.equal(state(), '123-');
    await shows(page.getByRole('article', { name: 'd', exact: true }), /Undone\s+Added$/m);
    await press(page, 'Undo this command…');
    await confirm(page, 'Undo');
    assert.equal(state(), '12--');
    await counts(page.getByRole('button', { name: 'Undo this command…' }), 0);
    await press(page, 'Redo…');
    await confirm(page, 'Redo');
    assert.equal(state(), '123-');
    await page.locator('.group', { hasText: 'Turn 2' }).click();
    await press(page, 'Undo this turn…');
    await confirm(page, 'Undo');
    assert.equal(state(), '1---');
    await press(page.locator('.toast'), 'Redo');
    await confirm(page, 'Redo');
    assert.equal(state(), '123-');
    await page.getByRole('link', { name: 'Overview' }).click();
    await press(page, 'Undo this task…');
    await confirm(page, 'Undo');
    assert.equal(state(), '----');
    await press(page, 'Redo…');
    await confirm(page, 'Redo');
    assert.equal(state(), '123-');
  },

  async 'a run says which limit ended it, or its background jobs'(home) {
    const crowd = 'sleep 1000 & sleep 1000 & sleep 1000 & wait';
    home.shell('mkfifo go');
    assert.equal(await home.run(`: now; ${crowd}`, '--max-processes', '3'), 137);
    assert.equal(await home.run(`: later; (read < go; ${crowd}) &> /dev/null &`, '--max-processes', '3'), 0);
    home.shell('echo > go');
    const page = await home.open('timeline');
    await shows(row(page, ': now'), /Over its process limit/);
    await shows(row(page, ': later'), /Its jobs went over the process limit/);
  },

  async 'an undo shows a conflict first, also one that comes after the preview'(home) {
    await home.run('echo agent | tee a > b');
    const page = await home.open('timeline');
    const dialog = page.getByRole('dialog');
    await row(page, 'tee').click();
    await press(page, 'Undo this command…');
    await shows(dialog, /changes 2 files/);
    home.write('a', 'mine\n');
    await press(dialog, 'Undo');
    await shows(dialog, /changed since the preview.*Changed since\s+a/s);
    home.write('b', 'mine too\n');
    await press(dialog, 'Undo anyway');
    await shows(dialog, /Changed since\s+b/);
    assert.deepEqual(contents(home, 'a', 'b'), ['mine\n', 'mine too\n']);
    await confirm(page, 'Undo anyway');
    assert.deepEqual(contents(home, 'a', 'b'), [undefined, undefined]);
    await press(page.locator('.toast'), 'Redo');
    await confirm(page, 'Redo');
    assert.deepEqual(contents(home, 'a', 'b'), ['mine\n', 'mine too\n']);
  },

  async 'a conflict is also shown behind another obstacle, as a live run is'(home) {
    await home.run('echo agent > a', ...inTurn('a'));
    home.startRun('while echo line; do sleep 0.05; done > busy.log', ...inTurn('a'));
    await eventually(() => assert.ok(home.read('busy.log')));
    home.write('a', 'mine\n');
    const page = await home.open(`timeline?project=${encodeURIComponent(home.project)}&task=job`);
    await press(page, 'Undo this task…');
    await shows(page.getByRole('dialog'), /still has processes.*Going on overwrites them.*Changed since\s+a$/ms);
    await press(page, 'Undo anyway');
    await shows(page.getByRole('dialog'), /only in part.*busy.log.*open for writing/s);
    assert.equal(home.read('a'), undefined);
  },

  async 'a search finds a changed path, a deep command and the far end of a long line'(home) {
    home.write('script', 'touch "$(echo hidden)-Name.txt"; ls -d src; echo x > "$(echo red)irected"');
    await home.run('sh script');
    await home.run(`: ${'x'.repeat(300)} "it's far"`);
    const page = await home.open('timeline');
    await counts(page.locator('.run'), 2);
    await page.keyboard.press('/');
    for (const [text, found] of [
      ['REDIRECTED', 'sh script'],
      ["it's far", ': xxx'],
      ['ls -d src', 'sh script'],
      ['hash', 'Nothing matches'],
    ]) {
      await page.locator(':focus').fill(text);
      await shows(page.locator('.pane-body .run > code, .pane-body .state h2'), new RegExp(`^${found}[^\\n]*$`));
    }
  },

  async 'a live run shows its processes, and is stopped with its background job; a task in all its projects'(home) {
    const page = await home.open('timeline');
    const job = home.startRun('sleep 600 & echo $! > pid; wait');
    await row(page, 'Running').click();
    await shows(page.getByRole('region', { name: 'Running now' }), /sleep 600/);
    await press(page, 'Stop…');
    await confirm(page, 'Stop');
    await job.ended;
    assert.ok(!fs.existsSync(`/proc/${Number(home.read('pid'))}`));
    await shows(row(page, 'sleep'), /Ended by a signal/);
    home.write('~/blog/post', '');
    const jobs = ['.', '~/blog'].map((cwd) => home.start(['run', '--task', 'both', '--', 'sleep', '600'], { cwd }));
    await page.locator('.entry', { hasText: 'both' }).first().click();
    await shows(details(page), /2 live/);
    await press(page, 'Stop…');
    await confirm(page, 'Stop');
    await Promise.all(jobs.map(({ ended }) => ended));
    home.shell('rm -r ~/.local/state/stile/runs/*');
    await counts(page.locator('.run'), 0);
  },

  async 'a session is applied path by path, over a conflict only when that is shown'(home, t) {
    const line = 'cd; echo 1 > one; echo 2 > two; echo session > Documents/file';
    if ((await home.run(line, '--mode', 'quarantine', '--session', 'trial')) === 125)
      return t.skip('needs user namespaces');
    const page = await home.open('sessions');
    await shows(page.getByRole('article', { name: '~/Documents/file' }), /-\s*keep.*\+\s*session/s);
    await page.getByLabel('Apply ~/one').check();
    await press(page, 'Apply 1 ticked…');
    await confirm(page, 'Apply');
    assert.deepEqual(contents(home, '~/one', '~/two', '~/Documents/file'), ['1\n', undefined, 'keep\n']);
    await counts(page.locator('.file'), 2);
    const dialog = page.getByRole('dialog');
    await page.getByLabel('Apply ~/Documents/file').check();
    await press(page, 'Apply 1 ticked…');
    await shows(dialog, /Modified\s+~\/Documents\/file/);
    home.write('~/Documents/file', 'mine\n');
    await press(dialog, 'Apply');
    await shows(dialog, /changed since the preview.*Changed on the host too/s);
    assert.equal(home.read('~/Documents/file'), 'mine\n');
    await confirm(page, 'Overwrite and apply');
    await press(page, 'Apply all…');
    await shows(dialog, /This change.*~\/two/s);
    await home.run('echo unseen > ~/two', '--mode', 'quarantine', '--session', 'trial');
    await press(dialog, 'Apply');
    await shows(dialog, /changed since the preview/);
    await confirm(page, 'Cancel');
    await press(page, 'Remove…');
    await confirm(page, 'Remove');
    await shows(page.getByRole('main'), /No sessions/);
    assert.deepEqual(contents(home, '~/two', '~/Documents/file'), [undefined, 'session\n']);
  },

  async 'of a long list and a long diff, only what is near is made'(home) {
    await home.run('true', ...inTurn('a'));
    const runs = home.expand('~/.local/state/stile/runs');
    const log = home.read(`${runs}/${fs.readdirSync(runs)[0]}/log.jsonl`);
    const second = fs.readdirSync(runs)[0].slice(0, 16);
    for (let copy = 0; copy <= 450; copy++) home.write(`${runs}/${second}${100000 + copy}/log.jsonl`, log);
    await home.run('seq 100000 > long; mkdir many; cd many; touch $(seq 250)');
    const page = await home.open('timeline');
    await counts(page.locator('.run'), 200);
    const scrollToEnd = (pane) => page.locator(pane).evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await eventually(() =>
      scrollToEnd('.pane-body .scroller').then(async () => assert.equal(await page.locator('.run').count(), 453)),
    );
    await go(
      page,
      `timeline?run=${fs
        .readdirSync(runs)
        .sort()
        .findLast((name) => fs.existsSync(`${runs}/${name}/undo`))}`,
    );
    await page.getByRole('button', { name: 'long', exact: true }).click();
    await page.getByRole('article', { name: 'many/', exact: true }).scrollIntoViewIfNeeded();
    await counts(page.locator('.line', { hasText: /^\+100000$/ }), 1);
    assert.ok((await page.locator('.line').count()) < 2000);
    await eventually(() =>
      scrollToEnd('[data-name=details]').then(async () => assert.equal(await page.locator('.file').count(), 252)),
    );
  },
};
