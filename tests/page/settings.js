import assert from 'node:assert/strict';
import { counts, go, press, shows } from './harness.js';

function field(page, key) {
  return page.locator('.field', { has: page.locator(`[id="field-${key}"]`) });
}

async function submit(page, key, text, message = /Saved/) {
  const control = page.locator(`[id="field-${key}"]`);
  if (await control.evaluate((element) => element.matches('select'))) {
    await control.selectOption(text);
    await press(field(page, key), 'Save');
  } else {
    await control.fill(text);
    await control.press('Enter');
  }
  await shows(field(page, key).getByRole('alert'), message);
}

async function verdict(page, kind, text, pattern) {
  await page.getByRole('radio', { name: kind }).check();
  await page.locator('.try .mono').fill(text);
  await page.keyboard.press('Enter');
  await shows(page.locator('.verdict'), pattern);
}

export const tests = {
  async 'each kind of setting is saved, for all projects or one, and the rest of the file stays'(home) {
    const rest = { $schema: 'config.schema.json', history: { maxDays: 3 }, projects: { '~/other': { git: true } } };
    home.settings = { ...rest, allow: ['make  deploy'] };
    const page = await home.open('settings');
    await submit(page, 'risky', 'skip');
    await submit(page, 'askTimeout', '90');
    await submit(page, 'filesystem.readWrite', '~/Documents');
    await submit(page, 'network.deny', '*.example.com');
    await submit(page, 'allow', 'git push');
    await press(page, 'Remove make  deploy');
    await counts(field(page, 'allow').locator('li'), 1);
    await page.getByLabel('Settings for').selectOption(home.project);
    await shows(field(page, 'risky'), /As for all projects: Skip them/);
    await submit(page, 'git', 'true');
    await submit(page, 'filesystem.readOnly', 'src');
    await submit(page, 'filesystem.hide', '~/Documents/file');
    await submit(page, 'net', 'loopback');
    await submit(page, 'net', '');
    const own = { git: true, filesystem: { readOnly: ['src'], hide: ['~/Documents/file'] } };
    assert.deepEqual(home.settings, {
      ...rest,
      projects: { ...rest.projects, [home.project]: own },
      allow: ['git push'],
      risky: 'skip',
      askTimeout: 90,
      filesystem: { readWrite: ['~/Documents'] },
      network: { deny: ['*.example.com'] },
    });
    assert.equal(await home.run('touch ~/Documents/new && ! touch src/new && ! cat ~/Documents/file && git tag v1'), 0);
    await verdict(page, 'Command', 'git push origin', /Runs outside/);
    await verdict(page, 'Command', 'git push --force', /Is skipped.*overwrites/s);
    await verdict(page, 'Path', 'src/main.c', /Read-only.*config.json:\d+/s);
    await verdict(page, 'Path', '~/Documents/file', /Hidden/);
  },

  async 'a wrong value gets its message beside the field, and nothing is saved'(home) {
    const page = await home.open('settings');
    await submit(page, 'askTimeout', 'soon', /takes a number of seconds/);
    await submit(page, 'allow', 'bash', /not allowlist bash/);
    await submit(page, 'network.allow', 'two words', /no spaces/);
    await submit(page, 'filesystem.hide', 'secrets', /with \/ or ~\//);
    assert.equal(await page.locator('[aria-invalid=true]').count(), 4);
    assert.deepEqual(home.settings, {});
  },

  async 'a change made meanwhile is shown, and is not overwritten unseen'(home) {
    const page = await home.open('settings');
    await page.locator('#field-askTimeout').fill('60');
    home.settings = { askTimeout: 5, allow: ['git push'] };
    await shows(page.locator('.toast'), /changed elsewhere/);
    await shows(field(page, 'allow'), /git push/);
    await submit(page, 'askTimeout', '60', /meanwhile, to “5”/);
    assert.equal(home.settings.askTimeout, 5);
    await submit(page, 'askTimeout', '60');
    assert.deepEqual(home.settings, { askTimeout: 60, allow: ['git push'] });
  },

  async 'a wrong file is named, and wrong values in it can be mended'(home) {
    home.settings = '{"risky": ';
    const page = await home.open('settings');
    await shows(page.locator('.callout'), /config.json:1.*editor/s);
    home.settings = { risky: 'sometimes', git: true, allow: ['gh pr', 5] };
    await shows(page.locator('.callout'), /sometimes/);
    await submit(page, 'risky', 'ask');
    await press(page, 'Remove 5');
    await counts(page.locator('.callout'), 0);
    assert.deepEqual(home.settings, { risky: 'ask', git: true, allow: ['gh pr'] });
    await go(page, 'settings?project=%2Fnowhere');
    await shows(page.locator('.callout'), /no project at \/nowhere/);
  },

  async "an agent's hook is installed, found faulty and uninstalled"(home) {
    home.write('~/.claude/settings.json', { model: 'mine' });
    const page = await home.open('settings');
    const line = page.getByRole('listitem', { name: 'Claude Code' });
    const stored = () => JSON.parse(home.read('~/.claude/settings.json'));
    async function change(name) {
      await press(line, `${name}…`);
      await press(page.getByRole('dialog'), name);
      await press(page.getByRole('dialog'), 'Close');
    }
    await change('Install');
    await shows(line, /In place/);
    assert.match(JSON.stringify(stored().hooks.PreToolUse), /stile hook claude/);
    home.write('~/.claude/settings.json', { ...stored(), disableAllHooks: true });
    await page.reload();
    await shows(line, /disableAllHooks.*Needs attention/s);
    await change('Uninstall');
    await shows(line, /Not installed/);
    assert.deepEqual(stored(), { model: 'mine', disableAllHooks: true });
  },
};
