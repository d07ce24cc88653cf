export const REVIEW_KEYS = {
  open: "$mod+Shift+KeyD",
  next: "Alt+F5",
  previous: "Shift+Alt+F5",
  keep: "$mod+Alt+KeyK",
  revert: "$mod+Alt+KeyR",
  keepFile: "$mod+Shift+Alt+KeyK",
  revertFile: "$mod+Shift+Alt+KeyR",
  comment: "$mod+Alt+Slash",
};
