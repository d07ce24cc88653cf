import { AppError, messageOf } from "@/lib/errors";

/** Anthropic's limit for a request that holds many pictures, and the lowest of any provider. */
export const MAX_PICTURE_SIDE = 2000;
/** Well under the 5 MB allowed for one picture in base64, since each is sent again with every later request. */
export const MAX_PICTURE_BYTES = 1024 * 1024;
const MAX_INPUT_PIXELS = 120_000_000;

const ACCEPTED_AS_IS = ["png", "jpeg", "webp"];
const CONVERTED = ["gif", "tiff", "heif"];

export interface Picture {
  mime: string;
  bytes: Uint8Array;
}

export function isPictureName(name: string): boolean {
  return /\.(png|jpe?g|webp|gif|avif|tiff?)$/i.test(name);
}

/** A version that every provider accepts. A picture that cannot be decoded is refused, as a provider would. */
export async function fitPicture(name: string, bytes: Uint8Array): Promise<Picture> {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  try {
    const image = sharp(bytes, { limitInputPixels: MAX_INPUT_PIXELS, failOn: "error" });
    const { format, width, height, orientation = 1, space } = await image.metadata();
    if (![...ACCEPTED_AS_IS, ...CONVERTED].includes(format)) throw new Error(`it holds ${format} data`);

    const fits = Math.max(width, height) <= MAX_PICTURE_SIDE && bytes.length <= MAX_PICTURE_BYTES;
    if (fits && ACCEPTED_AS_IS.includes(format) && orientation === 1 && space !== "cmyk") {
      // The header of a cut-off file still reads well. Only decoding finds the damage.
      await image.raw().toBuffer();
      return { mime: `image/${format}`, bytes };
    }

    const scaled = (side: number) =>
      image.clone().autoOrient().resize(side, side, { fit: "inside", withoutEnlargement: true });
    if (format === "png" || format === "gif") {
      // Text in a screenshot stays sharper without loss.
      const png = await scaled(MAX_PICTURE_SIDE).png().toBuffer();
      if (png.length <= MAX_PICTURE_BYTES) return { mime: "image/png", bytes: png };
    }
    for (let side = Math.min(MAX_PICTURE_SIDE, Math.max(width, height)); ; side = Math.round(side * 0.7)) {
      const jpeg = await scaled(side).flatten({ background: "#fff" }).jpeg({ quality: 80 }).toBuffer();
      if (jpeg.length <= MAX_PICTURE_BYTES) return { mime: "image/jpeg", bytes: jpeg };
    }
  } catch (error) {
    const reason = messageOf(error).split("\n")[0];
    throw new AppError("bad_request", `${name} cannot be read as a picture (${reason}).`, { cause: error });
  }
}
