"""The reviewer's screen."""
