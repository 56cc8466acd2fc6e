//! Mappers, reducers and the running of one task attempt.
