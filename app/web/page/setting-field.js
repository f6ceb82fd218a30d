// One key of the settings. Each change is saved by itself, and only if the file still has what was shown.
/** @import { Edit, Setting } from './types.js' */
import { messageOf, statusOf } from './api.js';
import { button, code, fill, h, slot } from './dom.js';
import { sentence, shortPath } from './format.js';
import { icon } from './icons.js';
import { prose } from './parts.js';
import { t, wordsFor } from './words.js';

/** @typedef {{project?: string, save: (edit: Edit) => Promise<unknown>}} Scope */

/** @param {unknown} value as it is typed */
function typed(value) {
  if (value === null || value === undefined) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/**
 * @param {Setting} setting
 * @param {unknown} value
 */
function valueLabel({ key, type }, value) {
  const text = typed(value);
  return wordsFor(type === 'switch' ? `value.${text}` : `value.${key}.${text}`) ?? (text || t('value.none'));
}

/**
 * What the two kinds of field share.
 * @param {Setting} setting
 * @param {Scope} scope
 */
function frame({ key }, scope) {
  const id = `field-${key}`;
  const message = h('p', { class: 'message', id: `${id}-message`, role: 'alert' });
  const label = wordsFor(`key.${key}`) ?? key;
  const help = h('p', { class: 'muted', id: `${id}-help` }, prose(wordsFor(`help.${key}`) ?? ''));

  /**
   * @param {string} text
   * @param {'good' | 'bad'} [tone]
   */
  function say(text, tone) {
    message.className = `message ${tone ?? ''}`;
    fill(message, text);
    document.getElementById(id)?.setAttribute('aria-invalid', `${tone === 'bad'}`);
  }

  return {
    label,
    message,
    say,
    about: h('div', 'about', h('label', { for: id }, label), h('span', 'key', key), help),
    attributes: {
      id,
      'aria-describedby': `${help.id} ${message.id}`,
      autocomplete: 'off',
      autocapitalize: 'off',
      spellcheck: 'false',
    },
    /**
     * Whether it was saved.
     * @param {Omit<Edit, 'key'>} edit
     */
    async save(edit) {
      try {
        await scope.save({ ...edit, key });
        say(t('field.saved'), 'good');
        return true;
      } catch (error) {
        say(statusOf(error) === 409 ? t('field.stale') : sentence(messageOf(error)), 'bad');
        return false;
      }
    },
  };
}

/**
 * @param {Setting} first
 * @param {Scope} scope
 */
function valueField(first, scope) {
  const { about, attributes, message, say, save } = frame(first, scope);
  const values = first.type === 'switch' ? ['true', 'false'] : first.choices?.split('|');
  const control = values
    ? h('select', attributes)
    : h('input', { ...attributes, inputmode: first.type === 'number' ? 'decimal' : 'text' });
  const buttons = h(
    'div',
    'actions',
    h('button', 'button primary small', t('save')),
    button(t('cancel'), reset, 'small'),
  );
  const note = h('p', 'message');
  let setting = first;
  /** What the file had when the control was last filled. */
  let was = first.stored;

  const isDirty = () => control.value !== typed(was);

  function reset() {
    const { stored, holds } = setting;
    const inherited = stored === null && holds ? valueLabel(setting, holds.value) : '';
    const unset = [t(scope.project ? 'field.inherit' : 'field.default'), inherited].filter(Boolean).join(t('colon'));
    was = stored;
    if (values) {
      const offered = new Set([...values, typed(stored)].filter(Boolean));
      fill(
        control,
        h('option', { value: '' }, unset),
        [...offered].map((value) => h('option', { value }, valueLabel(setting, value))),
      );
    } else {
      control.setAttribute('placeholder', unset);
    }
    control.value = typed(stored);
    if (buttons.contains(document.activeElement)) control.focus();
    buttons.hidden = true;
    say('');
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    if (!isDirty()) return;
    const text = control.value.trim();
    const isSaved = await save(text ? { action: 'set', text, was } : { action: 'remove', was });
    if (isSaved) {
      reset();
      say(t('field.saved'), 'good');
    } else if (typed(was) !== typed(setting.stored)) {
      was = setting.stored;
      say(t('field.staleValue', { value: valueLabel(setting, was) }), 'bad');
    }
  }

  control.addEventListener('input', () => {
    buttons.hidden = !isDirty();
    say('');
  });
  reset();
  return {
    element: h('form', { class: 'field', submit }, about, h('div', 'control', control, buttons, message, note)),
    /** @param {Setting} now */
    update(now) {
      const hasChanged = JSON.stringify(now) !== JSON.stringify(setting);
      const { stored, holds } = now;
      setting = now;
      if (hasChanged && !isDirty()) reset();
      const isOutranked =
        stored !== null && holds && typed(holds.value) !== typed(stored) && now.key !== 'network.default';
      fill(
        note,
        isOutranked && t('field.outranked', { value: valueLabel(now, holds.value), source: shortPath(holds.source) }),
      );
    },
  };
}

/**
 * @param {Setting} first
 * @param {Scope} scope
 */
function listField(first, scope) {
  const { about, attributes, label, message, say, save } = frame(first, scope);
  const input = h('input', {
    ...attributes,
    class: 'mono',
    placeholder: wordsFor(`example.${first.key}`),
    input: () => say(''),
  });
  let setting = first;

  /** @param {unknown} entry or none for a value that is no list */
  async function remove(entry) {
    const which = typeof entry === 'string' ? { text: entry } : { entry };
    if (await save({ action: 'remove', ...which, was: setting.stored })) input.focus();
  }

  /**
   * @param {string} shown
   * @param {unknown} entry
   */
  function ownEntry(shown, entry) {
    const attributes = {
      type: 'button',
      class: 'button quiet small',
      'aria-label': t('field.remove', { entry: shown }),
      click: () => remove(entry),
    };
    return h('li', {}, h('span', 'grow', code(shown)), h('button', attributes, icon('cross')));
  }

  const entries = slot(
    h('ul', { class: 'rows', 'aria-label': t('field.entries', { setting: label }) }),
    (/** @type {Setting} */ { stored, holds }) => {
      const own = Array.isArray(stored) ? stored : [];
      const others = holds?.entries?.filter(({ value }) => !own.includes(value)) ?? [];
      return [
        ...others.map(({ value, source }) =>
          h('li', 'inherited', h('span', 'grow', code(value)), h('span', 'muted', shortPath(source, scope.project))),
        ),
        ...own.map((entry) => ownEntry(typed(entry) || JSON.stringify(entry), entry)),
        stored !== null && !Array.isArray(stored) && ownEntry(typed(stored), undefined),
      ];
    },
  );

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (text && (await save({ action: 'add', text, was: setting.stored })) && input.value.trim() === text)
      input.value = '';
  }

  const adder = h(
    'div',
    'adder',
    input,
    h('button', { class: 'button', 'aria-label': t('field.addTo', { setting: label }) }, t('add')),
  );
  return {
    element: h('form', { class: 'field list', submit }, about, h('div', 'control', entries.element, adder, message)),
    /** @param {Setting} now */
    update(now) {
      setting = now;
      entries.update(now);
    },
  };
}

/**
 * @param {Setting} setting
 * @param {Scope} scope
 */
export function settingField(setting, scope) {
  return setting.type === 'list' ? listField(setting, scope) : valueField(setting, scope);
}
