/** Only this many characters of a line are read. */
export const LINE_LIMIT = 65_536;

/** A longer text is no paste, so what kubectl printed in it is read as log lines. */
export const PASTE_LIMIT = 20 * 2 ** 20;
/** Characters without a line break, after which the input is taken to have no lines. */
export const ENDLESS = 256 * 2 ** 20;

/** Cuts text that arrives in pieces into lines. LF, CRLF and a lone CR each end one. */
export class LineSplitter {
  /** How many lines were past the limit, and the first of them. */
  readonly overlong = { count: 0, first: 0 };
  count = 0;
  /** Characters since a piece last had a line break in it. */
  unbroken = 0;
  #pending = '';
  #afterReturn = false;
  readonly #onLine: (text: string, number: number, cut: boolean) => void;

  constructor(onLine: (text: string, number: number, cut: boolean) => void) {
    this.#onLine = onLine;
  }

  write(piece: string): void {
    this.unbroken = piece.includes('\n') || piece.includes('\r') ? 0 : this.unbroken + piece.length;
    let text = piece.includes('\0') ? piece.replace(/\0+/g, '') : piece;
    if (text === '') return;
    const endsInReturn = text.endsWith('\r');
    if (this.#afterReturn) text = text.replace(/^\r*\n?/, '');
    this.#afterReturn = endsInReturn;
    if (text.includes('\r')) text = text.replace(/\r+\n?/g, '\n');

    let start = 0;
    for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
      this.#emit(this.#pending + text.slice(start, end), false);
      this.#pending = '';
    }
    if (this.#pending.length <= LINE_LIMIT) this.#pending += text.slice(start);
  }

  end(): void {
    if (this.#pending !== '') this.#emit(this.#pending, true);
  }

  #emit(line: string, cut: boolean): void {
    this.count++;
    const overlong = line.length > LINE_LIMIT;
    if (overlong) {
      this.overlong.count++;
      this.overlong.first ||= this.count;
    }
    this.#onLine(overlong ? line.slice(0, LINE_LIMIT) : line, this.count, cut || overlong);
  }
}
