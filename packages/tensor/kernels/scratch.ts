// Each thread's working memory, as offsets from `scratch`.
import { blockRows, panelColumns } from "../src/simd/codes";

/** A matrix product goes through this much of the shared axis, and of the columns, at a time. */
export const blockDepth: u32 = 128;
export const blockColumns: u32 = 512;
export const panelStride: usize = panelColumns * 4;

/** For each pattern of four non-zero flags, the byte shuffle that moves those lanes to the front. */
export const shufflesAt: usize = 0;
/** Where each row's list of non-zero entries ends. */
export const rowEndsAt: usize = 256;
/** Room for a few numbers that a kernel keeps in memory. */
export const notesAt: usize = 768;
export const panelAt: usize = 1024;
/** A transposed left-hand block, turned the right way round. */
export const turnedAt: usize = panelAt + (blockDepth + 4) * panelStride;
export const turnedStride: usize = blockDepth * 4 + 64;
/** The non-zero entries of a left-hand block; `entryOffsets` further on are their places in a panel. */
export const entriesAt: usize = turnedAt + (blockRows + 4) * turnedStride;
export const entryOffsets: usize = blockRows * blockDepth * 4 + 2112;
/** The sums so far. */
export const sumsAt: usize = entriesAt + 2 * entryOffsets;

export let scratch: usize = 0;

export function useScratch(start: usize): void {
  scratch = start;
  for (let flags: usize = 0; flags < 16; flags++) {
    let to = start + shufflesAt + flags * 16;
    for (let lane: usize = 0; lane < 4; lane++) {
      if (!((flags >> lane) & 1)) continue;
      store<u32>(to, 0x03020100 + u32(lane) * 0x04040404);
      to += 4;
    }
  }
}
