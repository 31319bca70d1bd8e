package PerCUDA::Ndarray;

# What the module needs to know of PDL's ndarrays, and copies between them and typed arrays.

use v5.36;

use Exporter         qw(import);
use PerCUDA::Support qw(fail);

our @EXPORT_OK = qw(is_read_only letter_of note_change raw_copy repeats_elements root_of);

my %LETTER =
  qw(sbyte c  byte C  short s  ushort S  long i  ulong I  indx q  longlong q  ulonglong Q  float f  double d);

# Undef for a type that typed arrays lack.
sub letter_of ($ndarray) { return $LETTER{ $ndarray->type } }

# A dense copy in which no number counts as bad, so that assigning it changes none.
sub raw_copy ($ndarray) {
    my $copy = $ndarray->copy;
    $copy->badflag(0);
    return $copy;
}

sub from_array ($array) {
    require PDL::Lite;
    $array = $array->convert('f') if $array->type eq 'f16';
    my ($type) = grep { $_ ne 'indx' && $LETTER{$_} eq $array->type } keys %LETTER;
    my $ndarray = PDL->new_from_specification(PDL::Type->new($type), reverse $array->shape->@*);
    ${ $ndarray->get_dataref } = $array->to_packed;
    $ndarray->upd_data;
    return $ndarray;
}

sub to_array ($ndarray) {
    fail('the ndarray is null') if $ndarray->isnull;
    my $letter = letter_of($ndarray) // fail("a typed array cannot hold PDL's type " . $ndarray->type);
    fail('the ndarray has bad values', help => 'replace them with `setbadtoval`') if $ndarray->badflag && $ndarray->nbad;
    my @shape = $ndarray->ndims ? reverse $ndarray->dims : 1;
    return PerCUDA::Glue::from_packed($ndarray->isempty ? q{} : bytes_of($ndarray), $letter, \@shape);
}

sub bytes_of ($ndarray) {
    my $copy = raw_copy($ndarray);
    return ${ $copy->get_dataref };
}

# The ndarray, and then each that it is a view of.
sub lineage_of ($ndarray) {
    my $transform = $ndarray->trans_parent;
    return ($ndarray, $transform ? lineage_of(($transform->parents)[0]) : ());
}

sub root_of ($ndarray) { return (lineage_of($ndarray))[-1] }

# Older versions of PDL have no such flag.
sub is_read_only ($ndarray) {
    return $ndarray->can('is_readonly') && !!grep { $_->is_readonly } lineage_of($ndarray);
}

# Only a store by PDL itself tells an ndarray's views that it has changed.
sub note_change ($ndarray) {
    my $first = $ndarray->slice(join q{,}, (0) x $ndarray->ndims);
    $first .= raw_copy($first);
    return;
}

# Whether a view has one element of its root in several places, as `dummy`, `lags` and `index` can make it. PDL
# does not say where a view leads. So this stores each place's number there, as many digits at a time as the
# type holds, and sees whether all come back. Only call it for a view that may be written.
sub repeats_elements ($view) {
    return 0 if !$view->trans_parent || $view->nelem < 2;
    return 1 if $view->nelem > root_of($view)->nelem;
    my $base    = (undef, 2**7, 2**15)[ PDL::Core::howbig($view->get_datatype) ] // 2**24;
    my $places  = PDL->sequence(PDL::indx(), $view->dims);
    my $restore = bless [ $view, raw_copy($view) ], __PACKAGE__;
    for (my $unit = 1 ; $unit < $view->nelem ; $unit *= $base) {    ## no critic (ProhibitCStyleForLoops)
        my $digits = ($view->nelem <= $base ? $places : $places / int($unit) % int $base)->convert($view->type);
        $view .= $digits;
        note_change(root_of($view));
        return 1 if bytes_of($view) ne bytes_of($digits);
    }
    return 0;
}

# Of such a `$restore`, so that the view gets its contents back even if a signal handler dies.
sub DESTROY ($self) {
    $self->[0] .= $self->[1];
    return;
}

1;
