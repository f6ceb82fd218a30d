// Measures the page on a task of 5,000 commands and a diff of 100,000 lines, beside a task of 50 and a diff of 100.
import { chromium } from 'playwright-core';
import { CHROMIUM, Home, go } from './harness.js';

const SIZES = [
  { commands: 50, lines: 100 },
  { commands: 5000, lines: 100000 },
];

/** Gives the time that the step takes, and the longest for which the page could not react meanwhile. */
async function timed(page, step) {
  await page.evaluate(() => (window.longest = 0));
  const start = performance.now();
  await step();
  const took = performance.now() - start;
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  return { took: Math.round(took), blocked: Math.round(await page.evaluate(() => window.longest)) };
}

function until(page, selector, text = '') {
  const check = ([selector, text]) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text));
  return page.waitForFunction(check, [selector, text], { polling: 20 });
}

async function measure(home, { commands, lines }) {
  home.shell(`for n in $(seq ${commands}); do stile run --task big --turn $((n / 25)) -c "echo $n > file$((n % 50))"; done
              seq -f 'line %g of a generated file, about as long as a line of code' ${lines / 2} > long
              stile run -- sed -i s/line/LINE/ long`);
  const page = await home.open();
  const project = `timeline?project=${encodeURIComponent(home.project)}`;
  const latest = JSON.parse(home.shell('stile log --json --event start')).run;
  await page.evaluate(() => {
    const note = (list) =>
      list.getEntries().forEach(({ duration }) => (window.longest = Math.max(window.longest, duration)));
    new PerformanceObserver(note).observe({ type: 'longtask' });
  });
  const scroll = (pane) => page.evaluate((pane) => document.querySelector(pane).scrollTo(0, 1e9), pane);
  const steps = {
    'list the task': () => go(page, `${project}&task=big`).then(() => until(page, '.run')),
    'then its logs and its diff': () => until(page, '.file'),
    'scroll to its first command': async () => {
      while (await page.evaluate((count) => document.querySelectorAll('.run').length < count, commands))
        await scroll('.pane-body .scroller');
    },
    'show a new command': () => home.run('true new', '--task', 'big').then(() => until(page, '.run', 'true new')),
    'search, in vain': () => go(page, `${project}&task=big&text=absent`).then(() => until(page, '.state h2')),
    'open the diff': async () => {
      await go(page, `${project}&run=${latest}`);
      await until(page, '.file', 'long');
      await page.evaluate(() => document.querySelector('.file [aria-expanded=false]')?.click());
      await until(page, '.line');
    },
    'jump to its end': () => scroll('[data-name=details]').then(() => until(page, '.line', `LINE ${lines / 2} `)),
  };
  const results = {};
  for (const [name, step] of Object.entries(steps)) results[name] = await timed(page, step);
  return results;
}

const browser = await chromium.launch(CHROMIUM);
const results = [];
for (const size of SIZES) {
  const home = new Home(browser);
  results.push(await measure(home, size).finally(() => home.remove()));
}
await browser.close();
const [small, large] = results;
const rows = Object.entries(large).map(([name, { took, blocked }]) => [
  name,
  {
    'small, ms': small[name].took,
    'large, ms': took,
    ratio: Number((took / small[name].took).toFixed(1)),
    'longest block, ms': blocked,
  },
]);
console.table(Object.fromEntries(rows));
