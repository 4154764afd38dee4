export const race: Record<string, string> = {};
