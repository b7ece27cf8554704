/** The shapes that the editor and the API exchange. Positions are pixels of the upright original, unless said. */

export type Point = { x: number; y: number };
export type Rect = Point & { width: number; height: number };
export type Mark = Point & { id: string; item: string; width?: number; height?: number; comment?: string };
export type Answers = Record<string, string | number>;
export type Edge = "left" | "right" | "top" | "bottom";

export type Item = {
  code: string;
  name: string;
  guidance: string;
  colour: string;
  hotkey: string;
  kind: "group" | "box" | "point" | "choice" | "rating" | "text";
  parent: string | null;
  options: (string | number)[];
  offered: boolean;
};

/** What an annotator can change. It is replaced, never altered. */
export type Content = {
  status: "draft" | "submitted" | "skipped" | "returned";
  marks: Mark[];
  answers: Answers;
  comment: string;
  flagged: boolean;
};
export type Annotation = Content & { revision: number; seconds: number; note: string; submitted: boolean };

export type Drawing = {
  id: number;
  code: string;
  width: number;
  height: number;
  crop: Rect;
  rotation: number;
  image: string;
  full_image: string;
  back_image: string | null;
};
export type Sheet = { drawing: Drawing; annotation: Annotation; comparison?: Comparison };

export type Rating = Content & { rater: number; name: string; submitted: boolean; can_return: boolean };
export type Comparison = { ratings: Rating[]; merged: { marks: Mark[]; answers: Answers }; next: number | null };

/** A rater's marks, shown under one's own. */
export type Overlay = { name: string; colour: string; marks: Mark[] };

/** Where the drawings come from: the annotator's queue, or the lead's disagreements. */
export interface Source {
  /** The API address of the annotation, and the page that edits it. */
  addresses(drawing: number): { url: string; page: string };
  load(drawing: number): Promise<Sheet>;
  /** The next sheet, or null when there is none. */
  take(): Promise<Sheet | null>;
  putBack(sheet: Sheet): void;
  /** Told of each sheet as it is shown, so that it can fetch ahead. */
  showing(sheet: Sheet | null): void;
  /** Why there is no next sheet. */
  ending(): string;
}
