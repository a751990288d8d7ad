import { createContext, use } from "react";

import type { Role } from "./types";

/** The user's role in the study on screen. */
export const StudyRole = createContext<Role>("viewer");

export const useCanEdit = () => use(StudyRole) !== "viewer";
export const useIsOwner = () => use(StudyRole) === "owner";
