/** Finds a name or a number where it stands alone: "db" in "db:5432", but not in "db-2" or "mydb". */
export function wholeWord(word: string | number): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${String(word).replace(/\W/g, '\\$&')}(?![\w-]|\.\w)`, 'g');
}

export const holdsWord = (text: string, word: string | number): boolean => wholeWord(word).test(text);
