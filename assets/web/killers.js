// One-click edits of a text. Each returns the new text, and the place to show.

const ALPHABETS = ["1234567890", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"];

export const KILLERS = {
  start: (text) => changeCharacter(text, 0),
  middle: (text) => changeCharacter(text, 0.5),
  end: (text) => changeCharacter(text, 1),
  space: (text) => [`${text} `, text.length],
};

function changeCharacter(text, share) {
  const target = share * text.length;
  const nearest = (pattern) => [...text.matchAll(pattern)].sort((a, b) => Math.abs(a.index - target) - Math.abs(b.index - target))[0];
  // In the middle, a changed number is easier to spot than a changed letter.
  const digit = share === 0.5 && nearest(/\b\d/g);
  const found = digit && Math.abs(digit.index - target) < text.length / 8 ? digit : nearest(/[\p{L}\p{N}]/gu);
  const [old, at] = found ? [found[0], found.index] : ["", 0];
  const alphabet = ALPHABETS.find((letters) => letters.includes(old)) ?? ALPHABETS.at(-1);
  return [text.slice(0, at) + alphabet[(alphabet.indexOf(old) + 1) % alphabet.length] + text.slice(at + old.length), at];
}
