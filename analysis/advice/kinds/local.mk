bin_spot_report_SOURCES += %D%/build_flags.c %D%/denormals.c %D%/dependency_chain.c %D%/nesting_plan.c %D%/repeated_division.c \
	%D%/cache_conflict.c %D%/communication_hot_spot.c %D%/communication_utilization.c \
	%D%/false_sharing.c %D%/fetch_hot_spot.c %D%/fetch_utilization.c %D%/lock_contention.c %D%/loop_fusion.c \
	%D%/loop_nesting.c %D%/mpi_imbalance.c %D%/mpi_small_messages.c %D%/non_temporal_data.c %D%/non_temporal_store.c \
	%D%/not_vectorized.c %D%/openmp_barriers.c %D%/openmp_imbalance.c %D%/openmp_serial.c %D%/oversubscription.c \
	%D%/prefetch_too_close.c %D%/prefetch_too_distant.c %D%/prefetch_unnecessary.c %D%/prefetcher_defeated.c \
	%D%/random_access.c %D%/spatial_blocking.c %D%/spatial_temporal_blocking.c %D%/temporal_blocking.c \
	%D%/tlb_pressure.c %D%/writeback_hot_spot.c %D%/writeback_utilization.c
bin_spot_report_SOURCES += %D%/fusion_series.c %D%/linear_search.c %D%/math_calls.c %D%/math_remedies.c %D%/memory_churn.c %D%/saved_time.c
bin_spot_report_SOURCES += %D%/io_formatted.c %D%/io_issue.c %D%/io_one_rank.c %D%/io_small_requests.c
bin_spot_report_SOURCES += %D%/memory_growth.c
