/** The encodings that a file can be reopened in, by their iconv-lite names. */
export const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16 LE",
  "utf-16be": "UTF-16 BE",
  "windows-1252": "Windows 1252",
  "iso-8859-1": "ISO 8859-1",
  "iso-8859-15": "ISO 8859-15",
  macroman: "Mac Roman",
  cp437: "DOS 437",
  "windows-1250": "Windows 1250",
  "iso-8859-2": "ISO 8859-2",
  "windows-1251": "Windows 1251",
  "koi8-r": "KOI8-R",
  "windows-1253": "Windows 1253",
  "windows-1254": "Windows 1254",
  "windows-1255": "Windows 1255",
  "windows-1256": "Windows 1256",
  "windows-1257": "Windows 1257",
  "windows-1258": "Windows 1258",
  "windows-874": "Windows 874",
  gbk: "GBK",
  gb18030: "GB 18030",
  big5: "Big5",
  shift_jis: "Shift JIS",
  "euc-jp": "EUC-JP",
  "euc-kr": "EUC-KR",
} as const;

export type Encoding = keyof typeof ENCODINGS;

export const ENCODING_IDS = Object.keys(ENCODINGS) as Encoding[];

export type LineEndings = "LF" | "CRLF" | "CR" | "mixed";
