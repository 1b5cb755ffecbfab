const MILLISECONDS_BETWEEN_PAUSES = 50;
/** Work is also counted, because Cloudflare's clock stands still while code runs. */
const CHARACTERS_BETWEEN_PAUSES = 200_000;

/** Lets the requests that are waiting run. Awaiting a promise that is already settled would not. */
export const pause = (milliseconds = 0): Promise<void> => new Promise((resume) => setTimeout(resume, milliseconds));

/** Gives a function to tell of each piece of work, in characters. It pauses whenever enough has been done. */
export function pacer(): (characters: number) => Promise<void> {
  let [done, since] = [0, Date.now()];
  return async (characters) => {
    done += characters;
    if (done < CHARACTERS_BETWEEN_PAUSES && Date.now() - since < MILLISECONDS_BETWEEN_PAUSES) return;
    await pause();
    [done, since] = [0, Date.now()];
  };
}

/** One request's part of the worker's memory. */
export type Share = {
  /** Call it before holding `characters` more. It waits if that makes the request large, and throws if there is no room. */
  hold: (characters: number) => Promise<void>;
  /** It has the turn, and has kept another request waiting for long. */
  isInTheWay: () => boolean;
};
