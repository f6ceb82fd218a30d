// The file that takes a run's report, out of the reach of every sandboxed command.
import { closeSync, constants, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';

/** Node.js has no name for it. The number is the same on x86-64 and arm64. */
const O_TMPFILE = 0o20000000 | constants.O_DIRECTORY;

/** The file never has a name, as any run can write to the temporary folder. So it cannot be left behind either. */
export class ReportFile {
  fd = openSync(tmpdir(), O_TMPFILE | constants.O_EXCL | constants.O_RDWR, 0o600);

  /** @returns {import('./index.js').Report | undefined} nothing, unless stile has written the whole line */
  read() {
    const line = readFileSync(this.fd, 'utf8');

    return line.endsWith('\n') ? JSON.parse(line) : undefined;
  }

  close() {
    closeSync(this.fd);
  }
}
