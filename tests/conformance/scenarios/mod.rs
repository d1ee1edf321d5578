//! What must hold for every runner.

pub mod changes;
pub mod order;
pub mod selection;
pub mod shards;
pub mod trial;
pub mod trouble;
pub mod verdicts;

/// The scenarios that try the driver and the store more than the runner. Two quick runners take
/// them in every test run, and the others with `--include-ignored`.
#[macro_export]
macro_rules! of_the_driver {
    (new_pytest $file:ident $scenario:ident) => { declare!($file $scenario); };
    (custom $file:ident $scenario:ident) => { declare!($file $scenario); };
    ($kit:ident $file:ident $scenario:ident) => {
        declare!($file $scenario ignore = "pytest and the custom runner stand for all");
    };
}

/// Declares every scenario as a test of one kit, but for those that cannot arise with its runner.
/// A slow runner can have all `ignore`d, for a reason, `but` for a few.
#[macro_export]
macro_rules! conforms {
    (
        $kit:ident $(, except [$($excepted:ident),* $(,)?])?
        $(, ignore $reason:literal, but [$($usual:ident),* $(,)?])?
    ) => {
        mod $kit {
            macro_rules! declare {
                $($(($file:ident $excepted) => {}; ($file:ident $excepted $how:meta) => {};)*)?
                $($(($file:ident $usual) => { declare!($file $usual cfg(test)); };)*)?
                ($file:ident $scenario:ident) => {
                    declare!($file $scenario cfg_attr(test, cfg(test) $(, ignore = $reason)?));
                };
                ($file:ident $scenario:ident $attribute:meta) => {
                    #[test]
                    #[$attribute]
                    fn $scenario() {
                        if let Some(kit) = super::$kit() {
                            $crate::scenarios::$file::$scenario(kit);
                        }
                    }
                };
            }
            declare!(order the_first_run_says_that_it_is_learning_and_keeps_the_order);
            declare!(order the_test_of_a_changed_line_goes_first_and_x_leaves_the_rest_out);
            $crate::of_the_driver!($kit order an_unfixed_failure_goes_first_again);
            $crate::of_the_driver!($kit order the_users_of_a_changed_constant_go_first);
            declare!(order a_new_test_goes_first);
            $crate::of_the_driver!($kit order an_empty_store_goes_by_the_git_diff);
            $crate::of_the_driver!($kit order an_exported_store_gives_the_same_orders);
            $crate::of_the_driver!($kit order other_techniques_order_a_run);
            declare!(order tests_of_one_name_in_two_files_stay_two);
            declare!(order a_renamed_file_leaves_no_old_ids);
            declare!(order a_skip_teaches_no_time_and_times_keep_microseconds);
            declare!(changes a_call_from_a_subfolder_sees_the_same_tests_and_changes);
            $crate::of_the_driver!($kit changes coverage_follows_its_lines_through_later_edits);
            declare!(changes a_filter_holds_and_leaves_the_change_pending_for_the_rest);
            $crate::of_the_driver!($kit changes a_file_edited_during_a_run_stays_pending);
            $crate::of_the_driver!($kit changes the_store_helps_in_a_shallow_clone_and_in_a_worktree);
            $crate::of_the_driver!($kit changes a_base_adds_its_diff_and_a_missing_one_is_named);
            declare!(selection affected_runs_what_a_function_can_reach_and_then_nothing);
            declare!(selection affected_keeps_the_users_of_a_constant);
            declare!(selection affected_keeps_every_user_of_a_cached_result);
            declare!(selection affected_follows_threads_and_child_processes);
            declare!(selection affected_keeps_the_readers_of_a_data_file);
            $crate::of_the_driver!($kit selection affected_runs_everything_for_a_file_that_it_cannot_place);
            $crate::of_the_driver!($kit selection affected_keeps_a_failing_test_and_the_tests_that_always_run);
            $crate::of_the_driver!($kit selection a_share_starts_with_the_test_at_risk_and_gives_the_rest_their_turns);
            declare!(selection a_time_budget_stops_a_run_of_which_nothing_is_known);
            declare!(shards shards_with_and_without_a_store_run_each_test_once);
            declare!(shards a_shard_with_no_tests_passes);
            declare!(verdicts clean_and_broken_trees_get_the_bare_verdicts);
            declare!(verdicts a_green_run_prints_what_the_bare_command_does_and_two_lines);
            declare!(verdicts a_test_that_needs_an_earlier_one_is_forgiven_and_kept_in_place);
            declare!(verdicts a_test_that_a_later_one_breaks_does_not_turn_the_build_red);
            $crate::of_the_driver!($kit verdicts a_flaky_failure_stays_red);
            declare!(verdicts code_that_does_not_load_gets_the_runners_own_message);
            declare!(verdicts a_test_that_aborts_fails_and_finished_results_are_kept);
            declare!(verdicts a_test_that_exits_with_success_is_no_pass);
            declare!(verdicts ctrl_c_keeps_finished_results_and_leaves_no_process);
            declare!(verdicts help_is_the_runners_own);
            $crate::of_the_driver!($kit trial a_trial_finds_the_test_that_reveals_a_patch);
            $crate::of_the_driver!($kit trouble a_damaged_store_is_set_aside_and_the_tests_run);
            $crate::of_the_driver!($kit trouble a_store_that_cannot_be_used_gets_one_warning);
            $crate::of_the_driver!($kit trouble a_full_disk_gets_one_warning);
            declare!(trouble the_project_is_untouched_and_the_store_holds_no_secret);
            $crate::of_the_driver!($kit trouble several_runs_at_once_lose_nothing);
            $crate::of_the_driver!($kit trouble the_store_keeps_the_newest_runs);
        }
    };
}
