// The client's end of the control descriptor, which docs/questions.md describes.

/** @import * as Api from './index.js' */

/**
 * Answers the questions that arrive on `socket`. Returns a function that withdraws the open one.
 * @param {import('node:net').Socket} socket
 * @param {Api.RunOptions} options
 * @param {(error: unknown) => void} onError gets what the callback did wrong
 */
export function answerQuestions(socket, { onQuestion, signal }, onError) {
  /** @type {AbortController | undefined} of the question that is open; stile asks one at a time */
  let open;
  let partialLine = '';

  function withdraw() {
    open?.abort();
    open = undefined;
  }

  /**
   * @param {Api.Question} question
   * @param {AbortSignal} withdrawal
   */
  async function choose(question, withdrawal) {
    /** @type {Api.Choice[]} */
    const offered = [...question.choices];

    if (signal?.aborted) return offered[0];
    const choice = await onQuestion?.(question, { signal: withdrawal });

    if (!choice || !offered.includes(choice))
      throw new TypeError(`onQuestion returned ${JSON.stringify(choice)}, and the choices are ${offered.join(', ')}`);
    return choice;
  }

  /** @param {Api.Question} question */
  async function answer(question) {
    const { id } = question;
    const controller = (open = new AbortController());
    let choice;

    try {
      choice = await choose(question, controller.signal);
    } catch (error) {
      if (!controller.signal.aborted) onError(error);
    }
    if (controller.signal.aborted) return;
    open = undefined;
    // Without a choice the answer is malformed: stile takes the safe one, and does not log it as the user's.
    socket.write(JSON.stringify({ id, choice }) + '\n');
  }

  /** @param {string} line */
  function receive(line) {
    const message = JSON.parse(line);

    if (message.type === 'question' || message.type === 'withdrawn') withdraw();
    if (message.type === 'question') answer(message);
  }

  socket.setEncoding('utf8').on('data', (text) => {
    const lines = (partialLine + text).split('\n');

    partialLine = lines.pop() ?? '';
    try {
      lines.forEach(receive);
    } catch (error) {
      onError(error);
      socket.destroy();
    }
  });
  // stile takes the safe choice once the channel has closed, whatever closed it.
  socket.on('error', withdraw).on('close', withdraw);
  if (!onQuestion) socket.destroy();
  return withdraw;
}
